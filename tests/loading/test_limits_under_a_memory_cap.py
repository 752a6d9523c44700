"""Files that would need gigabytes are refused by a process that may not have them."""

import gzip
import json
import subprocess
import sys

import pytest

CAP = 512 << 20
READ_EACH = f"""
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, ({CAP}, {CAP}))
from kgcluster.errors import KGClusterError
from kgcluster.loaders.options import Options
from kgcluster.loaders.reading import read_paths

def outcome(path):
    try:
        read_paths([path], Options())
    except (KGClusterError, MemoryError) as error:
        return repr(error)

print(json.dumps([outcome(path) for path in sys.argv[1:]]))
"""


def xml(entities, text):
    return (
        f"<!DOCTYPE r [{entities}]>"
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="urn:e#">'
        f"<e:Cat><e:nick>{text}</e:nick></e:Cat></rdf:RDF>"
    ).encode()


def hostile_files():
    """Each name with its content, and words of its refusal."""
    tenfold = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    yield "lines.nt.gz", gzip.compress(b"\n" * (16 << 20)) * 64, "packed"
    yield "line.dl.gz", gzip.compress(b"a" * (16 << 20)) * 256, "a line is longer"
    yield "laughs.rdf", xml('<!ENTITY e0 "ha">' + tenfold, "&e10;"), "XML entity"
    yield "repeats.rdf", xml(f'<!ENTITY e "{"a" * 9000}">', "&e;" * 3_000_000), "amplification"
    yield "deep.jsonld", b'{"urn:p":' * 1_000_000 + b"1" + b"}" * 1_000_000, "nests deeper"
    yield "deep.dl", b"p(" * 1_000_000 + b"a" + b")" * 1_000_000 + b".", "levels of nesting"
    yield "arity.dl", b"p(" + b"a," * 5_000_000 + b"a).", "at most 50,000 items"
    yield "columns.csv", b"c," * 20_000_000 + b"c\n1,2\n", "columns"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this cap")
def test_each_refusal_names_its_limit(tmp_path):
    names, contents, expected = zip(*hostile_files(), strict=True)
    for name, content in zip(names, contents, strict=True):
        (tmp_path / name).write_bytes(content)

    printed = subprocess.check_output([sys.executable, "-c", READ_EACH, *names], cwd=tmp_path)

    outcomes = zip(names, expected, json.loads(printed), strict=True)
    assert {name: said for name, words, said in outcomes if words not in str(said)} == {}
