import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_every_file_in_the_package_is_installed_with_it():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    patterns = ["*.py", *project["tool"]["setuptools"]["package-data"]["*"]]
    files = [
        path
        for folder in project["tool"]["setuptools"]["package-dir"].values()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    ]

    assert files
    assert [path for path in files if not any(map(path.match, patterns))] == []
