"""The predicates that a graph asserts, each with its bindings, and its ontology's axioms."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kgcluster import cypher
from kgcluster.graph import bindings as found_as
from kgcluster.graph import model
from kgcluster.graph.bindings import COORDINATES, Binding
from kgcluster.graph.contents import Contents
from kgcluster.graph.nodes import Nodes
from kgcluster.graph.ontology import read_ontology
from kgcluster.logic.axioms import built_in_rules, translate
from kgcluster.logic.ontology import PROPERTY_KINDS, is_blank
from kgcluster.logic.terms import Entity, Predicate, atoms_in, is_iri, local_name
from kgcluster.logic.vocabulary import IN_CLUSTER, TYPE, is_schema

_LOADED = {"label": found_as.Label, "marker": found_as.Marker, "link": found_as.Link}


class Catalog:
    """A bare predicate is merged into the one IRI that has its local name and arity."""

    def __init__(self, contents: Contents, nodes: Nodes) -> None:
        self._contents = contents
        self._unconfirmed: set[Binding] = set()
        found: dict[Predicate, list[Binding]] = defaultdict(list)
        for name, binding in self._tokens():
            found[Predicate(name, len(binding.signature))].append(binding)
        types = self._typed_by_link(found, nodes)
        self.ontology = read_ontology(contents, nodes, found)
        self.axioms = translate(self.ontology, filter(is_blank, types))
        self.axioms.rules += built_in_rules(found)

        self._declared = set(self._declarations())
        self.known = {IN_CLUSTER, *found, *self._declared}
        self._iris: dict[Predicate, set[Predicate]] = defaultdict(set)
        for predicate in self.known:
            if is_iri(predicate.name) and not is_schema(predicate.name):
                self._iris[self._spelling(predicate)].add(predicate)
        self.asserted = found
        for bare in list(self.known):
            if (iri := self.canonical(bare)) != bare:
                found[iri] += found.pop(bare, [])
                self.known.discard(bare)
        self.asserted.setdefault(IN_CLUSTER, [found_as.InCluster()])
        self._by_binding = {b: p for p, bindings in self.asserted.items() for b in bindings}
        self.confirm(p for p, its in self.asserted.items() if len(its) > 1 or p in self._declared)

    def confirm(self, predicates: Iterable[Predicate]) -> None:
        """Forget those of their property keys that no entity has.

        Neo4j lists every key that was ever used, on links and on our own records too. Checking one
        can take a scan, so it is done only for the predicates that a command names.
        """
        doubts = [
            (p, b) for p in predicates for b in self.asserted.get(p, ()) if b in self._unconfirmed
        ]
        for predicate, binding in doubts:
            assert isinstance(binding, found_as.Property)
            self._unconfirmed.discard(binding)
            query = cypher.query("graph/has_key", carrier=binding.carrier)
            if not self._contents.connection.read(query, key=binding.token):
                self.asserted[predicate].remove(binding)
                if not self.asserted[predicate] and predicate not in self._declared:
                    self.known.discard(predicate)

    def has_facts(self, predicate: Predicate) -> bool:
        """Whether it is sure to be asserted of something."""
        bindings = self.asserted.get(predicate, ())
        return predicate != IN_CLUSTER and not self._unconfirmed.issuperset(bindings)

    def canonical(self, predicate: Predicate) -> Predicate:
        iris = () if is_iri(predicate.name) else self._iris.get(self._spelling(predicate), ())
        self.confirm(iris)  # a key of data that is long gone must not rename anything
        present = self.known.intersection(iris)
        return present.pop() if len(present) == 1 else predicate

    def part(self, binding: Binding) -> Predicate | None:
        """The predicate of a link property, `TYPE_key/3`, or of a coordinate, `key_x/2`."""
        whole = self.whole(binding)
        match binding:
            case found_as.LinkProperty(key=key) if whole:
                return Predicate(f"{local_name(whole.name)}_{key}", 3)
            case found_as.Property(coordinate=coordinate) if whole and coordinate:
                return Predicate(f"{local_name(whole.name)}_{coordinate}", 2)
        return None

    def whole(self, binding: Binding) -> Predicate | None:
        """The predicate of the link, or of the point, that this binding is a part of."""
        if isinstance(binding, found_as.Property):
            return self._by_binding.get(replace(binding, coordinate=""))
        return self._by_binding.get(found_as.Link(binding.token))

    def parts(self, predicate: Predicate) -> list[Binding]:
        """The bindings of a predicate that `part` would name so."""
        candidates: list[Binding] = []
        if predicate.arity == 3:
            keys = [key for key in self._contents.keys if predicate.name.endswith(f"_{key}")]
            links = [b.token for b in self._by_binding if isinstance(b, found_as.Link)]
            candidates = [found_as.LinkProperty(link, key=key) for key in keys for link in links]
        coordinate = predicate.name.rpartition("_")[2]
        if predicate.arity == 2 and any(coordinate in each for each in COORDINATES.values()):
            keyed = [b for b in self._by_binding if isinstance(b, found_as.Property)]
            candidates = [replace(binding, coordinate=coordinate) for binding in keyed]
        return [binding for binding in candidates if self.part(binding) == predicate]

    def _spelling(self, predicate: Predicate) -> Predicate:
        name = local_name(predicate.name)
        return Predicate(
            name.upper() if self._contents.dialect.changes_case else name, predicate.arity
        )

    def _tokens(self) -> Iterator[tuple[str, Binding]]:
        """Every label, type and key that holds data, with the name of its predicate."""
        contents, dialect = self._contents, self._contents.dialect
        present = {
            "label": set(contents.labels),
            "type": set(contents.types),
            "key": set(contents.keys),
        }
        carrier = contents.carrier()
        taken = {("label", label) for label in model.OWN_LABELS}
        for derivation in contents.derivations:
            taken.update(
                (space, t) for t in derivation.get("tokens", ()) for space in ("label", "type")
            )
        for name in contents.names:
            storage, token = name["storage"], name["token"]
            space = {"label": "label", "fact": "label", "property": "key"}.get(storage, "type")
            if token in present[space]:
                taken.add((space, token))
                if storage == "property":
                    yield name["predicate"], found_as.Property(token, carrier)
                elif storage == "fact":
                    yield name["predicate"], found_as.FactNode(token, name["signature"])
                else:
                    yield name["predicate"], _LOADED[storage](token)
        for space, tokens in present.items():
            for token in sorted(tokens):
                if (space, token) in taken or dialect.hides(token):
                    continue
                if space == "label":
                    yield dialect.name(token), found_as.Label(token)
                elif space == "type" and not token.startswith(model.OWN_PREFIX):
                    yield dialect.name(token), found_as.Link(token)
                elif space == "key" and (token not in model.ENTITY_KEYS or contents.foreign_nodes):
                    reserved = token in model.ENTITY_KEYS
                    key = found_as.Property(token, contents.carrier(loaded=not reserved), reserved)
                    self._unconfirmed.add(key)
                    yield dialect.name(token), key

    def _typed_by_link(self, found: dict[Predicate, list[Binding]], nodes: Nodes) -> list[Entity]:
        """Adds a class for each node that an rdf:type link points at, and returns those nodes."""
        tokens = [b.token for b in found.get(TYPE, ()) if isinstance(b, found_as.Link)]
        if not tokens:
            return []
        query = cypher.query("graph/link_targets", types=cypher.any_of(tokens))
        types = nodes.entities(self._contents.connection.read(query)[0]["nodes"]).values()
        for target in types:
            found[Predicate(target.id, 1)] += [
                found_as.Typed(token, target=target) for token in tokens
            ]
        return sorted(types, key=lambda target: target.id)

    def _declarations(self) -> Iterator[Predicate]:
        for kinds, arity in (("Class",), 1), (PROPERTY_KINDS, 2):
            named = (node for node in self.ontology.of_kind(*kinds) if not is_blank(node))
            yield from (Predicate(node.id, arity) for node in named)
        for rule in self.axioms.rules:
            yield from (atom.predicate for atom, _ in atoms_in((rule.head, *rule.body)))
