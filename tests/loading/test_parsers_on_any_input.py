"""Any bytes give statements or a located error. KGCLUSTER_FUZZ=20000 makes this a fuzzing run."""

import csv
import io
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcluster.errors import KGClusterError
from kgcluster.loaders.options import Options
from kgcluster.loaders.reading import read_paths
from kgcluster.logic.directory import Directory
from kgcluster.logic.lookup import Lookup
from kgcluster.logic.resolution import Resolver
from kgcluster.logic.statements import NODE, TEXT, Shape, Statements

EXAMPLES = int(os.environ.get("KGCLUSTER_FUZZ", "60"))
SAMPLES = {
    "a.csv": 'Title\nid,n,d,tags\n1,"1,5",13/02/2024,a;b\n2,$3,2024-02-01 1:30,b\n3,,?,a\n',
    "b.tsv": "source\ttarget\tw\na\tb\t0.5\nb\tc\t2\n",
    "c.txt": "a\tr\tb\nb\tr\ta\na\ts\t3\n",
    "a.pl": ':- mode(p(+a)).\np(a,[b],"s"). pos(q(a)).\n:-q(b).\nr(X) :- q(X), !.',
    "a.obo": '[Term]\nid: A:1\nname: a\\! {x="y"}\nsynonym: "s" EXACT\nrelationship: r A:2 ! c\n',
    "a.gaf": "!gaf-version: 2.2\nD\tS\tG\tNOT|x\tGO:1\tr\tIDA\t\tP\t\ta|b\tgene\tt\t1\tD\t\t\n",
    "a.ttl": '@prefix : <urn:> . :a :b [ :c "1"^^<http://www.w3.org/2001/XMLSchema#date> ], (1 2).',
    "a.jsonld": '{"@context": {"p": {"@id": "urn:p"}}, "@id": "urn:a", "p": [1, {"@value": "x"}]}',
    "a.rdf": '<?xml version="1.0" encoding="utf-8"?><!DOCTYPE r [<!ENTITY e "urn:">]>'
    '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<r:Bag r:about="&e;a" r:value="v"/></r:RDF>',
}
PIECES = st.sampled_from(
    [*"\"'\\\n\t,;|.()[]{}<>:!#%-=&_0 9²٣é\0", "", "\\ud800", "1e999", "9" * 5000, "[Term]", "id"]
)
EDITS = st.lists(st.tuples(st.integers(0, 200), st.integers(0, 12), PIECES), max_size=5)


def read_file(name: str, content: bytes, **options) -> Statements:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        (statements,) = read_paths([Path(folder, name)], Options(**options)).sources.values()
    return statements


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=EXAMPLES)
@given(edits=EDITS, skip_bad=st.booleans())
def test_a_damaged_file_gives_statements_or_an_error_that_names_it(name, edits, skip_bad):
    text = SAMPLES[name]
    for position, length, piece in edits:
        start = position % (len(text) + 1)
        text = text[:start] + piece + text[start + length :]
    try:
        statements = read_file(name, text.encode(), skip_bad=skip_bad)
    except KGClusterError as error:
        assert name in str(error)
        return
    lookup = Lookup(Directory([statements.declared]), lambda names: {}, strict=False)
    resolved = Resolver(lookup).resolve(statements)
    for shape, columns in resolved.relations.items():
        assert len({len(column) for column in columns}) <= 1
        texts = [shape.name, *(entry for column in columns for entry in column)]
        assert "".join(map(str, texts)).encode() is not None  # Neo4j takes no lone surrogate


WORDS = st.text('xyz,;\t|" \né', max_size=6).map(lambda middle: f"q{middle}q")


@settings(max_examples=EXAMPLES)
@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_is_read_back(rows, delimiter):
    saved = io.StringIO()
    table = [("id", "a", "b"), *((number, *row) for number, row in enumerate(rows))]
    csv.writer(saved, delimiter=delimiter).writerows(table)
    statements = read_file("t.csv", saved.getvalue().encode(), types={"a": "text", "b": "text"})
    for index, name in enumerate("ab"):
        assert statements.relations[Shape(name, (NODE, TEXT))][1] == [row[index] for row in rows]
