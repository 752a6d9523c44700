"""From the names in a rule or goal to the predicates and nodes of one graph."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count

from kgcluster import cypher
from kgcluster.errors import UnknownNameError, did_you_mean
from kgcluster.graph.bindings import Link
from kgcluster.graph.catalog import Catalog
from kgcluster.graph.contents import Contents
from kgcluster.graph.nodes import Nodes
from kgcluster.logic.terms import (
    Atom,
    Body,
    Entity,
    Literal,
    Or,
    Predicate,
    Rule,
    Term,
    Var,
    atoms_in,
    is_iri,
    local_name,
    rewritten,
    terms_in,
)
from kgcluster.logic.vocabulary import IS_OR_UNDER, TYPE, is_schema


class Names:
    def __init__(
        self,
        contents: Contents,
        catalog: Catalog,
        nodes: Nodes,
        heads: Iterable[Predicate],
        upward: Callable[[], Iterable[Link]],
    ) -> None:
        self._contents, self._catalog, self._nodes, self._upward = contents, catalog, nodes, upward
        self._heads = {IS_OR_UNDER, *map(catalog.canonical, heads)}
        self.undefined: set[Predicate] = set()
        """Predicates that rules use, and that nothing defines. They have no facts."""
        self.offered: set[Predicate] = set()
        """Those that were listed as candidates. One that turns out to have no facts is no error."""
        self._by_local_name: dict[str, set[Predicate]] = defaultdict(set)
        for predicate in self.known:
            self._by_local_name[local_name(predicate.name)].add(predicate)
        self._entities: dict[str, Entity] = {}
        self._called: dict[str, list[int]] = {}
        self._numbers = count(1)

    @property
    def known(self) -> set[Predicate]:
        return self._catalog.known | self._heads

    def find(self, written: Predicate) -> Predicate | None:
        """The predicate that a full or short name denotes, if there is one."""
        catalog = self._catalog
        predicate = catalog.canonical(written)
        catalog.confirm([predicate])
        if predicate in catalog.known:
            return predicate
        namesakes = sorted(p for p in self._namesakes(written.name) if p.arity == written.arity)
        if len(iris := [p for p in namesakes if is_iri(p.name) and not is_schema(p.name)]) > 1:
            listed = ", ".join(p.name for p in iris)
            raise UnknownNameError(f"{written} names {len(iris)} predicates. Use one of: {listed}")
        if predicate in self._heads:
            return predicate
        if parts := catalog.parts(written):
            catalog.asserted[written] = parts
            catalog.known.add(written)
            return written
        return namesakes[0] if namesakes else None

    def named(self, name: str, arity: int | None = None) -> list[Predicate]:
        """The predicates with this name or title. It may end in an arity, as in `shape/2`."""
        arities = {2, 3, *(p.arity for p in self._by_local_name.get(local_name(name), ()))}
        written = [Predicate(name, each) for each in sorted(arities if arity is None else [arity])]
        if found := [*filter(None, map(self.find, written))]:
            return found
        stem, _, digits = name.rpartition("/")
        if stem and digits.isdecimal() and arity in (None, int(digits)):
            return self.named(stem, int(digits))
        ids = self._nodes.describe(self._nodes_called({name}).get(name, ())).ids
        titled = [
            p for node_id in ids for p in self._namesakes(local_name(node_id)) if p.name == node_id
        ]
        return sorted(p for p in titled if arity in (None, p.arity))

    def short(self, predicate: Predicate) -> str:
        name = local_name(predicate.name)
        rivals = {p for p in self._namesakes(name) if p.arity == predicate.arity} - {predicate}
        outranked = all(is_schema(rival.name) for rival in rivals) and not is_schema(predicate.name)
        return name if not rivals or outranked else predicate.name

    def unknown(self, name: str, arity: int | None) -> UnknownNameError:
        noun = {1: "class", 2: "relation or attribute"}.get(arity or 0, "predicate")
        if others := sorted(self._namesakes(name)):
            return UnknownNameError(f"There is no {noun} {name}/{arity}, only {others[0]}.")
        fitting = [p for p in self.known if arity in (None, p.arity)]
        near = [p for p in fitting if did_you_mean(name, [local_name(p.name)])]
        self._catalog.confirm(near)  # a key of deleted data, or of our own records, is no hint
        hint = did_you_mean(name, {local_name(p.name) for p in self.known.intersection(near)})
        if not hint and not (self._contents.sources or self._contents.foreign_nodes):
            hint = " The graph is empty: `kgcluster load` some files first."
        return UnknownNameError(
            f"There is no {noun} {name}.{hint or ' `kgcluster schema` lists what there is.'}"
        )

    def entities_called(self, name: str) -> list[Entity]:
        return list(self._nodes.entities(self._nodes_called({name}).get(name, ())).values())

    def resolve_rules(self, rules: Sequence[Rule]) -> list[Rule]:
        """A predicate that is not loaded yet is taken to have no facts."""
        # A name that is no predicate may be a node's title, and each search for one is a scan.
        used = {atom.predicate for rule in rules for atom, _ in atoms_in(rule.body)}
        with suppress(UnknownNameError):  # it comes up again below, where the rule is known
            self._nodes_called({p.name for p in used if not self.find(p)})
        self._pin(*(part for rule in rules for part in (rule.head, *rule.body)))
        resolved = []
        for rule in rules:
            try:
                head, *body = self._resolved((rule.head, *rule.body), lenient=True)
            except UnknownNameError as error:
                raise UnknownNameError(f"{rule.origin}: {error}") from None
            assert isinstance(head, Atom)
            resolved.append(Rule(head, tuple(body), rule.origin))
        return resolved

    def resolve(self, body: Body) -> Body:
        self._pin(*body)
        return self._resolved(body, lenient=False)

    def _resolved(self, body: Body, lenient: bool) -> Body:
        def term(part: Term) -> Term:
            return (
                self._entities[part.id] if isinstance(part, Entity) and part.node is None else part
            )

        def atom(part: Atom) -> Literal:
            found = self.find(part.predicate)
            if not found and part.predicate in self.offered:
                return part
            if not found and part.predicate not in self.undefined:
                if annotated := self._annotated(part):
                    return annotated
                if not (titled := self.named(part.name, len(part.args))) and not lenient:
                    raise self.unknown(*part.predicate)
                found = titled[0] if len(titled) == 1 else None
            if not found:
                self.undefined.add(part.predicate)
            return Atom(found.name, part.args) if found else part

        return rewritten(body, term, atom)

    def _annotated(self, atom: Atom) -> Or | None:
        """`term(X)` for a term of a hierarchy: X is linked to it, or to a term below it."""
        if len(atom.args) != 1 or not self._annotations:
            return None
        self._pin(Entity(atom.name))
        term = self._entities[atom.name]
        if term.node is None or Predicate(term.id, 1) in self._catalog.known:
            return None
        lower = Var(f"_#term{next(self._numbers)}")
        under = Atom(IS_OR_UNDER.name, (lower, term))
        return Or(tuple((under, Atom(p.name, (atom.args[0], lower))) for p in self._annotations))

    @cached_property
    def _annotations(self) -> list[Predicate]:
        if not (upward := [link.token for link in self._upward()]):
            return []
        query = cypher.query("rules/annotations", up=cypher.any_of(upward))
        types = self._contents.connection.read(query)[0]["types"]
        relations = filter(None, (self._catalog.whole(Link(token)) for token in types))
        return sorted({p for p in relations if p == TYPE or not is_schema(p.name)})

    def _namesakes(self, name: str) -> list[Predicate]:
        found = self._by_local_name.get(name, ())
        return [p for p in found if p in self._catalog.known or p in self._heads]

    def _nodes_called(self, names: set[str]) -> dict[str, list[int]]:
        new = names - self._called.keys()
        self._called |= {name: [] for name in new} | self._nodes.find(new)
        return {name: self._called[name] for name in names if self._called[name]}

    def _pin(self, *parts: Literal | Entity) -> None:
        """Looks up all new constants at once."""
        loose = {t.id for t in terms_in(*parts) if isinstance(t, Entity) and t.node is None}
        found = self._nodes_called(loose - self._entities.keys())
        entities = self._nodes.entities(self._nodes.unambiguous(*each) for each in found.items())
        self._entities |= {name: entities[nodes[0]] for name, nodes in found.items()}
        self._entities |= {name: Entity(name) for name in loose - self._entities.keys()}
