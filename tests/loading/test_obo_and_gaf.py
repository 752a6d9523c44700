import pytest

from kgcluster.errors import InputError

ONTOLOGY = """\
format-version: 1.2
date: some time ago
import: other.obo
[Term]
id: GO:1
name: root
subset: tiny
xref: odd xref, with "everything" {in it
[Term]
id: GO:2 ! a comment
name: middle \\! {source="x"} ! a comment

alt_id: GO:20
is_a: GO:1 {cardinality="1"} ! root

[Term]
id: GO:3
name: leaf
subset: tiny
synonym: "blade" EXACT []
relationship: part_of GO:2 ! middle
relationship: regulates GO:1
relationship: has_part GO:2
is_a: GO:2 {gci_relation="part_of", gci_filler="X:1"}
[Term]
id: GO:4
is_obsolete: true
replaced_by: GO:20
[Term]
id: GO:5
is_obsolete: true
consider: GO:1
[Typedef]
id: part_of
is_a: overlaps
"""


def row(gene, term, qualifier="", evidence="IDA", aspect="P"):
    synonyms = f"Y{gene}C|shared"
    fields = ["DB", gene and f"S{gene}", f"SYM{gene}", qualifier, term, "ref", evidence, "", aspect]
    return "\t".join([*fields, "", synonyms, "gene", "taxon:1", "20200101", "DB", "", ""]) + "\n"


def annotations(found):
    return {fact[1:] for fact in found if fact[0] == "annotated_with"}


def test_stanzas_are_split_on_headers_and_values_lose_comments_and_qualifiers(read, facts):
    assert facts("a.obo", ONTOLOGY) == {
        *(("Term", f"GO:{number}") for number in (1, 2, 3)),
        *(("subset", f"GO:{number}", "tiny") for number in (1, 3)),
        ("is_a", "GO:2", "GO:1"),
        ("part_of", "GO:3", "GO:2"),
        ("regulates", "GO:3", "GO:1"),
        ("has_part", "GO:3", "GO:2"),
    }
    statements = read("a.obo", ONTOLOGY)
    assert statements.declared.names["GO:2"][1] == "middle !"
    assert statements.declared.aliases == {"GO:2": ["GO:20"], "GO:3": ["blade"]}
    assert statements.imports == ["other.obo"]
    assert sorted(remark.count for remark in statements.skipped.values()) == [1, 2]


def test_only_is_a_and_part_of_lead_upwards_unless_more_is_asked_for(read):
    assert read("a.obo", ONTOLOGY).hierarchies == ["is_a", "part_of"]
    assert "regulates" in read("a.obo", ONTOLOGY, hierarchies=["regulates"]).hierarchies


def test_a_term_without_an_id_is_named_by_line(read):
    with pytest.raises(InputError, match=r"a.obo:3: this term has 0 ids"):
        read("a.obo", "[Term]\nid: A:1\n[Term]\nname: x\n")


def test_old_ids_lead_to_their_successors_and_consider_is_only_a_hint(read, facts):
    gaf = row(1, "GO:20") + row(2, "GO:4") + row(3, "GO:5") + row(4, "GO:3")
    found = facts("a.gaf", gaf, beside=(read("a.obo", ONTOLOGY),))
    assert annotations(found) == {("DB:S1", "GO:2"), ("DB:S2", "GO:2"), ("DB:S4", "GO:3")}


def test_annotations_find_the_terms_of_an_owl_ontology(read, facts):
    owl = read("go.nt", "<http://purl.obolibrary.org/obo/GO_1> <urn:p> <urn:x> .")
    assert annotations(facts("a.gaf", row(1, "GO:1"), beside=(owl,))) == {("DB:S1", "GO_1")}


@pytest.mark.parametrize("qualifier", ["NOT", "not", "NOT|enables", "enables|Not"])
def test_a_denial_is_never_a_fact(facts, qualifier):
    assert facts("a.gaf", row(1, "GO:1", qualifier)) == {("Gene", "DB:S1")}


@pytest.mark.parametrize(
    ("options", "terms"),
    [
        ({}, "123"),
        ({"without_evidence": ["iea"]}, "13"),
        ({"evidence": ["IEA,ND"]}, "124"),
        ({"aspects": ["function"]}, "3"),
    ],
)
def test_filters_and_that_a_repeated_pair_is_one_fact(facts, options, terms):
    gaf = "!gaf-version: 2.2\n" + row(1, "GO:1") + row(1, "GO:1", evidence="IEA")
    gaf += row(1, "GO:2", evidence="IEA") + row(1, "GO:3", aspect="F") + row(1, "GO:4", "", "ND")
    assert annotations(facts("genes.gz", gaf, **options)) == {("DB:S1", f"GO:{n}") for n in terms}


def test_rows_without_an_id_are_named_by_line_and_the_rest_can_be_loaded(facts):
    gaf = row(1, "GO:1") + row("", "GO:1") + row(2, "")
    with pytest.raises(InputError, match=r"lines 2, 3.*--skip-bad"):
        facts("a.gaf", gaf)
    assert annotations(facts("a.gaf", gaf, skip_bad=True)) == {("DB:S1", "GO:1")}


def test_terms_that_replace_each_other_end(read, facts):
    terms = "".join(
        f"[Term]\nid: GO:{a}\nis_obsolete: true\nreplaced_by: GO:{b}\n" for a, b in ("12", "21")
    )
    assert annotations(facts("a.gaf", row(1, "GO:1"), beside=(read("a.obo", terms),))) == set()


def test_a_network_joins_on_ids_symbols_and_synonyms_in_any_case(read, facts):
    genes = read("a.gaf", "".join(row(number, "GO:1") for number in range(1, 5)))
    network = "from,to\nS1,SYM2\ny3c,DB:S4\nY1C,shared\n"
    assert facts("net.csv", network, beside=(genes,)) == {
        ("net", "DB:S1", "DB:S2"),
        ("net", "DB:S3", "DB:S4"),
        ("net", "DB:S1", "shared"),  # a synonym of several genes denotes none
    }


def test_a_gene_list_or_table_describes_the_loaded_genes(read, facts):
    genes = read("a.gaf", "".join(row(number, "GO:1") for number in range(1, 5)))
    assert facts("hits.txt", "Y1C\nY2C\n", beside=(genes,)) == {
        ("hits", "DB:S1"),
        ("hits", "DB:S2"),
    }
    found = facts("rna.csv", "orf,fold\nY1C,2.5\nSYM2,1\n", beside=(genes,))
    assert {("fold", "DB:S1", 2.5), ("fold", "DB:S2", 1)} <= found


def test_a_word_that_happens_to_be_a_symbol_is_not_a_gene(read, facts):
    genes = read("a.gaf", row(1, "GO:1"))
    found = facts("a.dl", "word(sym1). word(cat). word(dog).", beside=(genes,))
    assert ("word", "sym1") in found
