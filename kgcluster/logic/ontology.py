"""The schema triples of a graph, and their class expressions in words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from kgcluster.logic.printer import term_text
from kgcluster.logic.statements import BLANK_PREFIX
from kgcluster.logic.terms import Constant, Entity, local_name
from kgcluster.logic.vocabulary import OWL, RDF, RDFS, XSD

RESTRICTIONS = {
    "someValuesFrom": "some",
    "allValuesFrom": "only",
    "hasValue": "value",
    "hasSelf": "Self",
    "minCardinality": "min",
    "maxCardinality": "max",
    "cardinality": "exactly",
    "minQualifiedCardinality": "min",
    "maxQualifiedCardinality": "max",
    "qualifiedCardinality": "exactly",
}
CONSTRUCTORS = ("intersectionOf", "unionOf", "oneOf", "complementOf", *RESTRICTIONS)
CHARACTERISTICS = tuple(
    f"{kind}Property"
    for kind in [
        "Transitive",
        "Symmetric",
        "Functional",
        "InverseFunctional",
        "Asymmetric",
        "Irreflexive",
        "Reflexive",
    ]
)
PROPERTY_KINDS = ("Property", "ObjectProperty", "DatatypeProperty", *CHARACTERISTICS)

RELATIONS = frozenset(
    [RDF + name for name in ("first", "rest")]
    + [RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")]
    + [
        OWL + name
        for name in (
            *CONSTRUCTORS,
            *[
                "onProperty",
                "onClass",
                "onDataRange",
                "equivalentClass",
                "equivalentProperty",
                "inverseOf",
                "propertyChainAxiom",
                "hasKey",
                "disjointWith",
                "disjointUnionOf",
                "propertyDisjointWith",
                "members",
                "distinctMembers",
                "sourceIndividual",
                "assertionProperty",
                "targetIndividual",
                "targetValue",
            ],
        )
    ]
)
KINDS = frozenset(
    [RDF + "Property", RDFS + "Class", RDFS + "Datatype", "http://www.w3.org/2003/11/swrl#Imp"]
    + [
        OWL + name
        for name in ("Class", "AllDisjointClasses", "AllDisjointProperties", *PROPERTY_KINDS[1:])
    ]
)

MAX_DEPTH = 50


def is_blank(node: Entity) -> bool:
    return node.id.startswith((BLANK_PREFIX, "bnode://"))


class Ontology:
    """Triples of `RELATIONS`, and memberships of `KINDS` as "type", all by local name."""

    def __init__(
        self, triples: Iterable[tuple[Entity, str, Constant]], sources: Mapping[Entity, str]
    ) -> None:
        self.sources = sources
        self._objects: dict[str, dict[Entity, list[Constant]]] = defaultdict(dict)
        for subject, relation, value in sorted(triples, key=lambda t: (t[0].id, term_text(t[2]))):
            self._objects[relation].setdefault(subject, []).append(value)

    def pairs(self, relation: str) -> Iterator[tuple[Entity, Entity]]:
        for subject, values in self._objects[relation].items():
            yield from ((subject, value) for value in values if isinstance(value, Entity))

    def subjects(self, relation: str) -> list[Entity]:
        return list(self._objects[relation])

    def of_kind(self, *kinds: str) -> list[Entity]:
        return [node for node, its in self._objects["type"].items() if set(its) & set(kinds)]

    def value(self, subject: Entity, relation: str) -> Constant | None:
        return next(iter(self._objects[relation].get(subject, ())), None)

    def node(self, subject: Entity, relation: str) -> Entity | None:
        value = self.value(subject, relation)
        return value if isinstance(value, Entity) else None

    def items(self, first_cell: Constant | None) -> list[Constant]:
        """The members of an RDF list. One that loops ends where it would repeat."""
        cells: dict[Entity, Constant] = {}
        cell = first_cell
        while isinstance(cell, Entity) and cell not in cells:
            if (item := self.value(cell, "first")) is None:
                break
            cells[cell] = item
            cell = self.value(cell, "rest")
        return list(cells.values())

    def nodes(self, first_cell: Constant | None) -> list[Entity]:
        return [item for item in self.items(first_cell) if isinstance(item, Entity)]

    def constructors(self, node: Entity) -> list[tuple[str, Constant]]:
        """How the class is built from others, as (constructor, operand)."""
        return [(name, v) for name in CONSTRUCTORS for v in self._objects[name].get(node, ())]

    def is_datatype(self, node: Entity) -> bool:
        declared = "Datatype" in self._objects["type"].get(node, ())
        return declared or node.id.startswith((XSD, RDFS + "Literal", RDF + "langString"))

    def words(self, term: Constant, within: tuple[Entity, ...] = ()) -> str:
        """A class or property expression, much as Manchester syntax writes it."""
        if not isinstance(term, Entity):
            return term_text(term)
        if not is_blank(term):
            return local_name(term.id)
        if term in within or len(within) > 6:
            return "..."
        if inverse := self.node(term, "inverseOf"):
            return f"inverse {self.words(inverse, (*within, term))}"
        built = [self.constructor_words(term, *how, within) for how in self.constructors(term)]
        text = " and ".join(built) or "an unnamed class"
        return f"({text})" if within else text

    def constructor_words(
        self, node: Entity, name: str, operand: Constant, within: tuple[Entity, ...] = ()
    ) -> str:
        inside = (*within, node)
        if name in RESTRICTIONS:
            parts = self.node(node, "onProperty"), operand, self.node(node, "onClass")
            first, *rest = [self.words(part, inside) for part in parts if part is not None]
            return " ".join([first, RESTRICTIONS[name], *rest])
        if name == "complementOf":
            return f"not {self.words(operand, inside)}"
        members = [self.words(item, inside) for item in self.items(operand)]
        if name == "oneOf":
            return "{" + ", ".join(members) + "}"
        return (" and " if name == "intersectionOf" else " or ").join(members)
