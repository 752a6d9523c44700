"""Public data sets give the counts that their publishers state."""

import pytest

from kgcluster.loaders.options import Options
from kgcluster.loaders.reading import read_paths
from kgcluster.logic.resolution import as_stated


@pytest.mark.parametrize(
    ("pattern", "predicate", "count"),
    [
        ("ilp-carcinogenesis/*.pl", "atm/5", 9189),
        ("ilp-carcinogenesis/train.[fn]", "active/1", 162),
        ("ilp-mutagenesis/188/*", "active/1", 125),
        ("ilp-mutagenesis/ring_struc.pl", None, 1712),
        ("ilp-trains/train.b", "has_car/2", 30),
        ("ilp-uwcse/*_facts.txt", None, 2560),
        ("kemp-irm/50animalbindat.csv", "black/2", 50),
        ("kemp-irm/triples/kinship/*", None, 10686),
        ("kemp-irm/triples/umls/*", None, 6529),
        ("lubm/univ-bench.owl", None, 295),
        ("lubm/university0/*", None, 100573),
        ("mutag-rdf/*.nt.gz", None, 74227),
        ("neo4j-northwind/order-details.csv", None, 2155),
        ("neo4j-northwind/orders.csv", "orders/1", 830 - 176),
        ("owl-family-benchmark/family-benchmark.owl", None, 1343),
        ("owl-wine-pizza/wine.rdf", None, 1839),
        ("owl-wine-pizza/food.rdf", None, 870),
        ("owl-wine-pizza/pizza.owl", None, 2332),
        ("skos-physh/physh.json.gz", None, 23590),
        ("skos-physh/physh.ttl", None, 23590),
        ("uci-categorical/agaricus-lepiota.data", "stalk-root/2", 8124 - 2480),
        ("uci-categorical/house-votes-84.data", "house-votes-84/1", 435),
        ("uci-categorical/zoo.tab", "zoo/1", 101),
        ("yeast-go/gene_ontology.1_2.obo.gz", "Term/1", 35520 - 1609),
        ("yeast-go/gene_association.sgd.gz", "Gene/1", 6359),
        ("yeast-go/Collins.txt", None, 9074),
        ("yeast-go/CYC_complexes.txt", "CYC_complexes/1", 408),
        ("yeast-kdd2001-genes/Genes_relation.data", "Genes_relation/1", 4346),
        ("yeast-mips-cygd/ppi.dip.cleaned.txt", None, 17201),
        ("yeast-mips-cygd/yeast.kb.gz", "phenotype/2", 3037 - 22),  # repeats
    ],
)
def test_distinct_facts(data_dir, pattern, predicate, count):
    sources = read_paths(data_dir.glob(pattern), Options(skip_bad=True)).sources.values()
    facts = {
        (shape, row)
        for statements in sources
        for shape, columns in as_stated(statements).relations.items()
        if predicate in (None, str(shape.predicate))
        for row in zip(*columns, strict=True)
    }
    assert len(facts) == count
