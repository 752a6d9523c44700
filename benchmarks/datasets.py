"""Eight public sets with known classes, converted to files that `kgcluster load` reads.

The classes are never written to those files. The gene sets keep the genes that have at least one
feature and exactly one top-level class, in classes of 25 or more.
"""

import csv
import gzip
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

SMALLEST_CLASS = 25
UNCLASSIFIED_FUNCTIONS = {"98", "99"}
PULL_DOWN_COMPLEXES = "550"

Pairs = set[tuple[str, str]]


@dataclass(frozen=True)
class Dataset:
    """Entities of the class `item`, with binary facts about them and about ontology terms."""

    truth: dict[str, str]
    links: dict[str, Pairs]
    """Facts whose second argument is a node."""
    values: dict[str, Pairs]
    """Facts whose second argument is text."""

    @property
    def k(self) -> int:
        return len(set(self.truth.values()))

    def write(self, path: Path) -> Path:
        """Save as Datalog facts."""
        lines = [":- hierarchy(is_a)."] if "is_a" in self.links else []
        lines += [f"item('{entity}')." for entity in self.truth]
        for facts, quote in ((self.links, "'"), (self.values, '"')):
            for name, pairs in facts.items():
                lines += [f"'{name}'('{a}', {quote}{b}{quote})." for a, b in sorted(pairs)]
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path


def zoo(data: Path) -> Dataset:
    header, _, _, *rows = read_rows(data / "uci-categorical/zoo.tab", "\t")
    return _table(header[1:], [row[1:] for row in rows], "type")


def soybean(data: Path) -> Dataset:
    header, *rows = read_rows(data / "uci-categorical/soybean.csv")
    return _table(header, rows, "class")


def mushroom(data: Path) -> Dataset:
    header, *rows = read_rows(data / "uci-categorical/agaricus-lepiota.data")
    return _table(header, rows, "class")


def votes(data: Path) -> Dataset:
    header, _, _, *rows = read_rows(data / "uci-categorical/voting.tab", "\t")
    return _table(header, rows, "party")


def yeast_go(data: Path) -> Dataset:
    """Gene Ontology annotations, against the top-level MIPS function."""
    annotations = {
        (row[10].split("|")[0].upper(), row[4])
        for row in read_rows(data / "yeast-go/gene_association.sgd.gz", "\t")
        if len(row) > 10 and "NOT" not in row[3] and row[6] != "ND"
    }
    parents = set(_go_parents(data / "yeast-go/gene_ontology.1_2.obo.gz"))
    return _annotated(annotations, parents, gene_functions(data))


def yeast_complexes(data: Path) -> Dataset:
    """Protein complexes, against the top-level MIPS function."""
    members = {(gene, f"c{code}") for gene, code in gene_complexes(data)}
    parents = {
        (code.rsplit(".", cut)[0], code.rsplit(".", cut + 1)[0])
        for _, code in members
        for cut in range(code.count("."))
    }
    return _annotated(members, parents, gene_functions(data))


def yeast_links(data: Path) -> Dataset:
    """DIP interactions alone, against the top-level complex. A gene is its own neighbour."""
    edges = {(a, b) for a, b in read_rows(data / "yeast-mips-cygd/ppi.dip.cleaned.txt", "\t")}
    edges |= {(b, a) for a, b in edges}
    curated = {pair for pair in _top_level(gene_complexes(data)) if pair[1] != PULL_DOWN_COMPLEXES}
    truth = _single_classes(curated, {gene for gene, _ in edges})
    neighbours = {edge for edge in edges if edge[0] in truth} | {(gene, gene) for gene in truth}
    return Dataset(truth, {"interacts": neighbours}, {})


def kdd_genes(data: Path) -> Dataset:
    """The training genes of KDD Cup 2001, against their localisation."""
    rows = read_rows(data / "yeast-kdd2001-genes/Genes_relation.data")
    columns = ["essential", "protein_class", "complex", "phenotype", "motif", "chromosome"]
    values = {
        name: {(row[0], row[column]) for row in rows if row[column] != "?"}
        for column, name in enumerate([*columns, "function"], start=1)
    }
    truth = _single_classes({(row[0], row[-1]) for row in rows}, {row[0] for row in rows})
    return Dataset(truth, {}, {name: _about(truth, pairs) for name, pairs in values.items()})


DATASETS: dict[str, Callable[[Path], Dataset]] = {
    build.__name__.replace("_", "-"): build
    for build in (zoo, soybean, mushroom, votes, yeast_go, yeast_complexes, yeast_links, kdd_genes)
}


def read_lines(path: Path) -> list[str]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="latin-1") as file:
        return [line.rstrip("\n") for line in file if line.strip()]


def read_rows(path: Path, delimiter: str = ",") -> list[list[str]]:
    quoting = csv.QUOTE_MINIMAL if delimiter == "," else csv.QUOTE_NONE
    rows = csv.reader(read_lines(path), delimiter=delimiter, quoting=quoting)
    return [[cell.strip() for cell in row] for row in rows]


def _table(header: list[str], rows: list[list[str]], target: str) -> Dataset:
    values = {
        name: {(f"r{i}", row[column]) for i, row in enumerate(rows) if row[column] not in ("", "?")}
        for column, name in enumerate(header)
    }
    return Dataset(dict(sorted(values.pop(target))), {}, values)


def _go_parents(path: Path) -> Iterator[tuple[str, str]]:
    term = ""
    for line in read_lines(path):
        match line.split():
            case ["id:", name]:
                term = name
            case ["is_a:", parent, *_] | ["relationship:", "part_of", parent, *_]:
                yield term, parent


@cache
def gene_functions(data: Path) -> Pairs:
    lines = read_lines(data / "yeast-mips-cygd/Saccharomyces_cerevisiae.funcat.gz")
    headers = [line[1:].split() for line in lines if line.startswith(">")]
    pairs = _top_level((gene.upper(), c) for gene, codes, *_ in headers for c in codes.split(";"))
    return {pair for pair in pairs if pair[1] not in UNCLASSIFIED_FUNCTIONS}


def gene_complexes(data: Path) -> Pairs:
    rows = read_rows(data / "yeast-mips-cygd/complexcat_data_18052006.gz", "|")
    return {(row[0].upper(), row[1]) for row in rows}


def _top_level(pairs: Iterable[tuple[str, str]]) -> Pairs:
    return {(gene, code.split(".")[0]) for gene, code in pairs}


def _single_classes(classes: Pairs, described: set[str]) -> dict[str, str]:
    times = Counter(gene for gene, _ in classes)
    single = {gene: name for gene, name in sorted(classes) if times[gene] == 1}
    large = {name for name, size in Counter(single.values()).items() if size >= SMALLEST_CLASS}
    return {gene: name for gene, name in single.items() if name in large and gene in described}


def _about(entities: dict[str, str], pairs: Pairs) -> Pairs:
    return {pair for pair in pairs if pair[0] in entities}


def _annotated(annotations: Pairs, parents: Pairs, classes: Pairs) -> Dataset:
    """The annotations of the classified genes, and the part of the ontology above them."""
    truth = _single_classes(classes, {gene for gene, _ in annotations})
    annotations = _about(truth, annotations)
    above = defaultdict(set)
    for term, parent in parents:
        above[term].add(parent)
    reached: set[str] = set()
    frontier = {term for _, term in annotations}
    while frontier:
        reached |= frontier
        frontier = {parent for term in frontier for parent in above[term]} - reached
    is_a = {pair for pair in parents if pair[0] in reached}
    return Dataset(truth, {"annotated": annotations, "is_a": is_a}, {})
