"""Each file in cypher/ says truly what it takes and what it returns."""

import re
from pathlib import Path

import pytest

QUERIES = Path(__file__).parents[2] / "cypher"
FILES = sorted(QUERIES.rglob("*.cypher"))
PARAMETER = re.compile(r"\$(\w+)")
FIELD = re.compile(r"^// (\w+):(.*(?:\n//   .*)*)", re.MULTILINE)


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(QUERIES)))
def test_the_header_matches_the_query(path):
    text = path.read_text("utf-8")
    fields = dict(FIELD.findall(text))
    query = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith("//"))

    assert text.startswith("// "), "the first line says what the query is for"
    assert set(PARAMETER.findall(fields.get("params", ""))) == set(PARAMETER.findall(query))
    if re.search(r"^RETURN\b", query, re.MULTILINE):
        assert fields.get("returns", "").strip()
