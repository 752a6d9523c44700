import gzip
import json

import pytest
import rdflib

from kgcluster.errors import InputError, LimitError
from kgcluster.loaders import limits
from kgcluster.loaders.options import Options
from kgcluster.loaders.reading import read_graph, read_paths
from kgcluster.logic.vocabulary import XSD

PREFIXES = """
@prefix : <http://e.org/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
CAT = PREFIXES + ':tom a :Cat ; :age 3 ; rdfs:label "Tôm"@fr ; :chases :jerry .'
CAT_FACTS = {("Cat", "tom"), ("age", "tom", 3), ("label", "tom", "Tôm"), ("chases", "tom", "jerry")}
XML = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://e.org/">'
SYNTAXES = [
    ("turtle", "a.ttl"),
    ("nt", "a.nt"),
    ("nt", "a.nt.gz"),
    ("xml", "a.rdf"),
    ("json-ld", "a.jsonld"),
    ("json-ld", "a.json"),
    ("trig", "a.trig"),
    ("nquads", "a.nq"),
    ("turtle", "holds_turtle.owl"),
    ("xml", "holds_xml.owl"),
    ("xml", "holds_xml.ttl"),
    ("turtle", "no_suffix"),
]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize(("syntax", "name"), SYNTAXES)
def test_every_syntax_is_told_by_content_with_or_without_a_byte_order_mark(
    facts, syntax, name, mark
):
    graph = rdflib.Graph().parse(data=CAT)
    if syntax in ("trig", "nquads"):
        graph = rdflib.Dataset()
        graph.graph(rdflib.URIRef("http://e.org/g")).parse(data=CAT)
    assert facts(name, mark + graph.serialize(format=syntax, encoding="utf-8")) == CAT_FACTS


def test_the_format_can_be_overridden(facts):
    assert facts("a.csv", CAT, format="turtle") == CAT_FACTS


def test_an_rdflib_graph_says_what_its_file_says(read):
    from_graph = read_graph(rdflib.Graph().parse(data=CAT), "cats", Options())
    assert from_graph.relations == read("a.ttl", CAT).relations
    assert from_graph.name == "cats"


def test_a_lone_surrogate_in_an_rdflib_graph_is_spelt_out():
    graph = rdflib.Graph()
    graph.add((rdflib.URIRef("urn:a"), rdflib.URIRef("urn:p"), rdflib.Literal("x\ud800")))
    assert [*read_graph(graph, None, Options()).relations.values()] == [[["urn:a"], ["x\\ud800"]]]


def test_a_remote_or_local_context_is_not_opened_unless_the_user_names_a_copy(facts, write):
    context = write("context.jsonld", json.dumps({"@context": {"age": "http://e.org/age"}}))
    for address in (context.as_uri(), context.name, [{"x": "urn:x"}, context.name]):
        document = json.dumps({"@context": address, "@id": "http://e.org/tom", "age": 3})
        with pytest.raises(InputError, match=r"does not open.*--context FILE"):
            facts("a.jsonld", document)
        assert facts("a.jsonld", document, context=str(context)) == {("age", "tom", 3)}


def test_json_ld_loses_no_triple_to_an_odd_iri(facts):
    document = '{"@id": "http://e.org/a b", "http://e.org/age": 3}'
    assert facts("a.jsonld", document) == {("age", "a b", 3)}


def test_imports_are_listed_and_not_followed(read, write):
    other = write("other.ttl", CAT).as_uri()
    statements = read("a.ttl", PREFIXES + f":o a owl:Ontology ; owl:imports <{other}> .")
    assert statements.imports == [other]
    assert "http://e.org/tom" not in statements.mentioned()


def test_blank_nodes_belong_to_their_file_and_keep_their_ids(read):
    first, again, other = (
        read(name, PREFIXES + f"_:b :age {age} .").declared.ids
        for name, age in (("a.ttl", 1), ("a.ttl", 1), ("b.ttl", 2))
    )
    assert first == again != other


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.owl", '<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "OWL/XML.*robot convert"),
        ("a.owl", "Prefix(:=<http://e.org/>)\nOntology()", "not RDF"),
        ("a.xml", '<?xml version="1.0"?><shop/>', "root is shop"),
        ("a.rdf", XML + '\n<e:Cat rdf:about="http://e.org/a"/>\n', r"a.rdf:3: not well-formed"),
        ("a.ttl", PREFIXES + ":a :b :c\n:d :e :f .", r"a.ttl:7: not valid turtle"),
        ("a.jsonld", '{"@id":\n"x",}', r"a.jsonld:2: not valid JSON"),
        ("a.ttl", b'<urn:a> <urn:b> "\xe9" .', "--encoding"),
        ("a.ttl", "", "empty"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.nt",
            "<urn:a> <urn:b> <urn:c> .\n<urn:a> <urn:b> <urn:c d> .\n<urn:a> <urn:b> <urn:e> .",
        ),
        (
            "a.rdf",
            XML
            + '<e:C rdf:about="urn:c"/>\n<e:C rdf:about="urn:c d"/>'
            + '<e:C rdf:about="urn:e"/></rdf:RDF>',
        ),
    ],
)
def test_a_bad_iri_is_named_by_line_and_can_be_skipped(read, name, content):
    with pytest.raises(InputError, match=rf"{name}:2: .*--skip-bad"):
        read(name, content)
    statements = read(name, content, skip_bad=True)
    assert {"urn:c", "urn:e"} <= statements.mentioned().keys()
    assert [remark.places for remark in statements.skipped.values()] == [["line 2"]]


@pytest.mark.parametrize(
    ("literal", "kind", "value"),
    [
        ('"yes"^^xsd:boolean', XSD + "boolean", "yes"),
        ('"1"^^xsd:boolean', "boolean", True),
        ('"1_000"^^xsd:integer', XSD + "integer", "1_000"),
        ("99999999999999999999", XSD + "integer", "99999999999999999999"),
        ("9007199254740993", "long", 9007199254740993),
        ("1.50", "number", 1.5),
        ("0.12345678901234567890123", XSD + "decimal", "0.12345678901234567890123"),
        ('"-INF"^^xsd:double', "number", float("-inf")),
        ('"NaN"^^xsd:double', XSD + "double", "NaN"),
        ('"P1Y"^^xsd:duration', XSD + "duration", "P1Y"),
        ('"2020-01-31"^^xsd:date', "date", "2020-01-31"),
        ('"-0044-03-15"^^xsd:date', XSD + "date", "-0044-03-15"),
        ('"2020-01-31T10:00:00Z"^^xsd:dateTime', "datetime", "2020-01-31T10:00:00+00:00"),
        ('"x"@en-GB', "@en-gb", "x"),
    ],
)
def test_literals_follow_the_documented_rule(read, literal, kind, value):
    statements = read("a.ttl", PREFIXES + f":a :p {literal} .")
    assert [(shape.kinds[1], column) for shape, (_, column) in statements.relations.items()] == [
        (kind, [value])
    ]
    assert bool(statements.notes) == (value in ("yes", "1_000"))


def test_the_name_is_chosen_by_a_fixed_rule(read):
    labels = ['"Zebra"@en', '"Aardvark"@de', '"plain"', '"Yak"@en']
    for order in (labels, labels[::-1]):
        statements = read("a.ttl", PREFIXES + f":a rdfs:label {', '.join(order)} .")
        assert statements.declared.names["http://e.org/a"][1] == "Yak"


def test_xml_entities_and_encodings_are_read(facts):
    document = (
        '<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE r [<!ENTITY e "http://e.org/">]>'
        f'{XML}<e:Cat rdf:about="&e;tom"><e:nick>Tôm</e:nick></e:Cat></rdf:RDF>'
    )
    assert facts("a.rdf", document.encode("latin-1")) == {("Cat", "tom"), ("nick", "tom", "Tôm")}


def test_an_external_entity_is_not_opened(read, write):
    other = write("other.txt", "text").as_uri()
    doctype = f'<!DOCTYPE r [<!ENTITY x SYSTEM "{other}">]>'
    with pytest.raises(InputError, match="does not open"):
        read("a.rdf", f"{doctype}{XML}<e:Cat><e:nick>&x;</e:nick></e:Cat></rdf:RDF>")


@pytest.mark.parametrize("order", [1, -1])
def test_entities_that_multiply_are_refused(read, order):
    entities = ['<!ENTITY e0 "ha">'] + [f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9)]
    body = f"{XML}<e:Cat><e:nick>&e9;</e:nick></e:Cat></rdf:RDF>"
    with pytest.raises((LimitError, InputError), match=r"limit"):
        read("a.rdf", f"<!DOCTYPE r [{''.join(entities[::order])}]>{body}")


def test_deep_json_is_refused(read):
    for depth in (limits.NESTING + 1, 100_000):
        with pytest.raises(LimitError, match="nests deeper"):
            read("a.jsonld", '{"urn:p":' * depth + "1" + "}" * depth)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.rdf", XML + "<e:A><e:p>" * 101 + "</e:p></e:A>" * 101 + "</rdf:RDF>"),
        ("a.ttl", PREFIXES + ":a :p " + "<<( :a :p " * 201 + "1" + ")>>" * 201 + " ."),
        ("a.jsonld", json.dumps({"@context": {f"t{n}": f"t{n + 1}:x" for n in range(300)}})),
    ],
    ids=["elements", "triple terms", "context terms"],
)
def test_other_deep_nesting_is_refused(read, name, content):
    with pytest.raises(LimitError, match="nests deeper"):
        read(name, content)


def test_a_file_that_unpacks_to_too_much_is_refused(read):
    with pytest.raises(LimitError, match="packed"):
        read("a.nt.gz", b"\n" * (limits.GZIP_ALLOWANCE + 1))


def test_a_truncated_gzip_file_is_refused(write):
    path = write("a.ttl.gz", CAT)
    path.write_bytes(gzip.compress(CAT.encode())[:-12])
    with pytest.raises(InputError, match="not a whole gzip"):
        read_paths([path], Options())


def test_too_long_a_line_id_or_value_is_refused(read):
    with pytest.raises(LimitError, match="a line is longer"):
        read("a.nt", b"#" * (limits.LINE_BYTES + 1))
    with pytest.raises(LimitError, match="the id"):
        read("a.nt", f"<urn:{'x' * limits.ID_BYTES}> <urn:b> <urn:c> .")
    with pytest.raises(LimitError, match="a value of b/2"):
        read("a.nt", f'<urn:a> <urn:b> "{"x" * (limits.VALUE_CHARACTERS + 1)}" .')


def test_too_many_predicates_are_refused(read):
    with pytest.raises(LimitError, match="distinct predicates"):
        read("a.nt", "".join(f"<a:a> <a:{n}> <a:c> .\n" for n in range(limits.PREDICATES + 1)))


def test_a_bare_name_is_the_one_iri_with_that_local_name(read, facts):
    cats = read("cats.ttl", CAT)
    others = read("others.ttl", "<http://other.org/tom> a <http://other.org/Dog> .")
    assert facts("a.dl", "old(tom).", beside=(cats,)) == {("old", "tom")}
    with pytest.raises(InputError, match=r"http://e.org/tom or http://other.org/tom"):
        facts("a.dl", "old(tom).", beside=(cats, others))


def test_a_folder_gives_its_data_files_and_names_the_others(write, tmp_path):
    write("deep/a.ttl", CAT)
    write("README.txt", "Cats")
    write(".hidden/b.ttl", "broken")
    write("c.mat", b"\xff\0")
    reading = read_paths([tmp_path], Options())
    assert list(reading.sources) == [str((tmp_path / "deep/a.ttl").resolve())]
    assert list(reading.ignored) == [str(tmp_path / "c.mat")]


def test_a_missing_file_gets_the_nearest_name(write, tmp_path):
    write("cats.ttl", CAT)
    with pytest.raises(InputError, match=r"no such file. Did you mean cats.ttl"):
        read_paths([tmp_path / "cat.ttl"], Options())
