#!/bin/sh
# Installs the last commit as a wheel, as an sdist and from a git URL, each into a clean
# environment outside the checkout, and runs the demo there. Arguments: Python interpreters.
set -eu
checkout=$(git rev-parse --show-toplevel)
work=$(mktemp -d)
store="$work/store"
kgcluster=true
trap '"$kgcluster" db stop --store "$store"; rm -rf "$work"' EXIT
cd "$work"
export PIP_DISABLE_PIP_VERSION_CHECK=1

git clone --quiet "$checkout" source
"$1" -m venv builder
builder/bin/pip install --quiet build
builder/bin/python -m build --outdir dist source > build.log 2>&1 || { cat build.log; exit 1; }
rm -rf source

for python in "$@"; do
    for package in dist/*.whl dist/*.tar.gz "git+file://$checkout"; do
        "$python" -m venv --clear environment
        environment/bin/pip install --quiet --no-compile "$package"
        kgcluster="$work/environment/bin/kgcluster"
        "$kgcluster" demo --store "$store" > demo.txt
        "$kgcluster" report --store "$store" --output report.html > /dev/null
        grep --quiet precision demo.txt
        "$kgcluster" db reset --store "$store" --yes > /dev/null
        kgcluster=true
        echo "ok: $("$python" --version), $package"
    done
done
