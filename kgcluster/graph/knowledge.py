"""A graph as predicates, for one command. What is asked for is derived first, and so is fresh."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from kgcluster.errors import GraphStateError, UnknownNameError
from kgcluster.graph import hierarchy
from kgcluster.graph.bindings import NODE, LinkProperty
from kgcluster.graph.compiler import Compiler
from kgcluster.graph.compiler.queries import Row
from kgcluster.graph.connection import Connection
from kgcluster.graph.contents import Contents
from kgcluster.graph.definitions import Definitions, stored_rules
from kgcluster.graph.dialects import N10S
from kgcluster.graph.facts import Facts, NodeIds, ids
from kgcluster.graph.hints import constant_hints
from kgcluster.graph.nodes import Nodes
from kgcluster.graph.pull import pull
from kgcluster.graph.reasoning.fixpoint import Limits
from kgcluster.graph.reasoning.proofs import Prover
from kgcluster.graph.reasoning.reasoner import Reasoner
from kgcluster.graph.rule_check import check_undefined
from kgcluster.graph.scopes import FIRST_OF_EQUALS, scope_body
from kgcluster.graph.values import plain
from kgcluster.logic.ontology import is_blank
from kgcluster.logic.printer import body_text
from kgcluster.logic.terms import (
    Atom,
    Body,
    Entity,
    Predicate,
    Rule,
    Term,
    Var,
    X,
    atoms_in,
    is_iri,
    local_name,
    rewritten,
)
from kgcluster.logic.vocabulary import IN_CLUSTER, IS_OR_UNDER, SAME_AS, is_schema
from kgcluster.results.reasoning import Proof

log = logging.getLogger("kgcluster")


class Knowledge:
    """Bodies may use short names and unpinned entities: each call resolves them."""

    def __init__(
        self,
        connection: Connection,
        hierarchies: Iterable[str] = (),
        asserted_only: bool = False,
        limits: Limits | None = None,
    ) -> None:
        self.connection = connection
        self._options = tuple(hierarchies), asserted_only, limits or Limits()
        self._checked: set[Predicate] = set()
        self.newly_derived = 0
        self._read()
        # Equal individuals share all their facts, so what is equal has to be settled first.
        for _ in range(2):
            if SAME_AS in self.definitions.stored:
                self.ensure([SAME_AS])
            if self.definitions.finds_equalities() != self.definitions.has_equality:
                self._read()

    def _read(self) -> None:
        hierarchies, asserted_only, limits = self._options
        self.contents = contents = Contents.of(self.connection)
        if unfinished := [source["name"] for source in contents.sources if not source["finished"]]:
            raise GraphStateError(
                f"The load or unload of {unfinished[0]} has not finished. If it was interrupted, "
                "repeat that command, or unload the source."
            )
        self.nodes = Nodes(self.connection, contents)
        rules = stored_rules(contents.sources)
        self.definitions = Definitions(contents, self.nodes, rules, hierarchies, asserted_only)
        self.compiler = Compiler(self.connection, self.nodes, self.definitions.bindings)
        self.reasoner = Reasoner(contents, self.definitions, self.compiler, limits)
        self._names = self.definitions.names

    # Predicates

    @property
    def rules(self) -> list[Rule]:
        return self.definitions.program.rules

    def predicates(self) -> list[Predicate]:
        """Those that may describe entities. `facts_about` also finds the properties of links."""
        offered = sorted(filter(_describes_entities, self._names.known))
        self._names.offered.update(offered)
        return offered

    def predicates_named(self, name: str, arity: int | None = None) -> list[Predicate]:
        """All predicates of this name: more than one if it is used with several arities."""
        if found := self._names.named(name, arity):
            return found
        raise self._names.unknown(name, arity)

    def predicate(self, name: str, arity: int | None = None) -> Predicate:
        first, *others = self.predicates_named(name, arity)
        if others:
            options = ", ".join(f"{self.short_name(p)}/{p.arity}" for p in (first, *others))
            raise UnknownNameError(f"{name} names several predicates. Use one of: {options}")
        return first

    def short_name(self, predicate: Predicate) -> str:
        return self._names.short(predicate)

    def title(self, predicate: Predicate) -> str:
        return self._titles.get(predicate.name) or local_name(predicate.name)

    def is_derived(self, predicate: Predicate) -> bool:
        program = self.definitions.program
        return predicate in program.derivations or predicate in program.inclusions

    def link_of(self, predicate: Predicate) -> tuple[Predicate, str] | None:
        """For the predicate of a link's property: the link's predicate, and the key."""
        catalog = self.definitions.catalog
        for part in catalog.parts(predicate):
            if isinstance(part, LinkProperty) and (link := catalog.whole(part)):
                return link, part.key
        return None

    def above(self, predicate: Predicate) -> set[Predicate]:
        return self.definitions.program.above(predicate)

    def dependents(self, predicate: Predicate) -> set[Predicate]:
        """The predicate, all that it includes, and whatever could give those away."""
        definitions = self.definitions
        included = {view.predicate for view in definitions.below(predicate)}
        # A superclass is no more than a union, so it still says something of its own.
        wider = definitions.program.above(predicate) - included if predicate.arity == 1 else set()
        return definitions.program.depending_on(included, past=wider) | {
            Predicate(f"{local_name(link.name)}_{key}", 3)
            for link in included
            if link.arity == 2
            for key in self.contents.keys
        }

    # Bodies

    def ensure(self, predicates: Iterable[Predicate]) -> None:
        wanted = set(predicates)
        needed = self.definitions.program.needed_for(wanted) - self._checked
        self._checked |= needed
        rules = [rule for rule in self.definitions.user_rules if rule.head.predicate in needed]
        check_undefined(rules, self.definitions)
        self.newly_derived += self.reasoner.ensure(wanted)

    def prepared(self, body: Body) -> Body:
        """The body with its names resolved, and all that it reads derived."""
        resolved = self._names.resolve(body)
        self.ensure(atom.predicate for atom, _ in atoms_in(resolved))
        return resolved

    def warn_of_constants(self, body: Body, where: str = "") -> None:
        for hint in constant_hints(body, self.definitions, self.compiler):
            log.warning("%s%s", where, hint)

    def scope(self, text: str, where: str | None = None) -> Body:
        body = self.prepared(scope_body(self.connection, self._names, text, where))
        self.warn_of_constants(body)
        return (*body, FIRST_OF_EQUALS) if self.definitions.has_equality else body

    def instances(self, body: Body) -> NodeIds:
        found = dict(self.compiler.columns(self.prepared(body), [X]))
        return ids(found[NODE][0] if NODE in found else [])

    def select(self, body: Body, variables: Sequence[Var], limit: int | None = None) -> list[Row]:
        """The distinct values of the variables: entities, and Python's own values."""
        found = list(self.compiler.rows(self.prepared(body), variables, limit))
        return _converted(found, self.nodes.entities(_nodes_in(found)))

    def printable(self, found: Sequence[tuple[str, list[Row]]]) -> list[Row]:
        """The compiler's rows, with entities as users know them."""
        nodes = _nodes_in(found)
        return _converted(found, dict(zip(nodes, self.nodes.describe(nodes).keys, strict=True)))

    def cypher(self, body: Body, variables: Sequence[Var] = (X,)) -> str:
        return self.compiler.standalone(self.prepared(body), variables)

    def shortened(self, body: Body) -> Body:
        """The body with the shortest names that still resolve to the same things."""

        def term(part: Term) -> Term:
            return Entity(self.nodes.short_id(part.id)) if isinstance(part, Entity) else part

        return rewritten(body, term, lambda atom: Atom(self.short_name(atom.predicate), atom.args))

    def shortened_rule(self, rule: Rule) -> Rule:
        head, *body = self.shortened((rule.head, *rule.body))
        assert isinstance(head, Atom)
        return Rule(head, tuple(body), rule.origin)

    def datalog(self, body: Body) -> str:
        return body_text(self.shortened(self._names.resolve(body)))

    def prove(self, body: Body) -> Proof | None:
        """How the first solution of a body follows from asserted facts; None if it has none."""
        return self._prover.prove(self.prepared(body))

    # Facts in bulk

    def facts_about(
        self,
        nodes: NodeIds,
        predicates: Iterable[Predicate] | None = None,
        without: Collection[Predicate] = (),
    ) -> list[Facts]:
        """Every fact, asserted, implied or derived, in which one of the nodes takes part."""
        chosen = set(self.predicates() if predicates is None else predicates).difference(without)
        catalog = self.definitions.catalog
        for unseen in chosen - catalog.known:
            self._names.find(unseen)
        self.ensure(chosen)
        wanted = {predicate: self.definitions.bindings(predicate) for predicate in chosen}
        part = catalog.part if predicates is None else None
        facts = pull(self.connection, self.compiler, nodes, wanted, part)
        return [found for found in facts if found.predicate not in without]

    def ancestors(self, nodes: NodeIds) -> tuple[NodeIds, NodeIds]:
        self.ensure([IS_OR_UNDER])
        return hierarchy.ancestors(self.connection, self.definitions.upward_links(), nodes)

    @cached_property
    def _prover(self) -> Prover:
        return Prover(self)

    @cached_property
    def _titles(self) -> dict[str, str]:
        found = self.nodes.find(p.name for p in self.predicates() if is_iri(p.name))
        names = self.nodes.describe(nodes[0] for nodes in found.values()).names
        return dict(zip(found, names, strict=True))


def _describes_entities(predicate: Predicate) -> bool:
    technical = is_schema(predicate.name) or predicate.name.startswith(N10S)
    return not (
        technical or is_blank(Entity(predicate.name)) or predicate in (IN_CLUSTER, IS_OR_UNDER)
    )


def _nodes_in(found: Sequence[tuple[str, list[Row]]]) -> list[int]:
    columns = ((rows, at) for kinds, rows in found for at, kind in enumerate(kinds) if kind == NODE)
    return list({row[at] for rows, at in columns for row in rows})


def _converted(found: Sequence[tuple[str, list[Row]]], entities: Mapping[int, object]) -> list[Row]:
    converted: list[Row] = []
    for kinds, rows in found:
        convert = [entities.__getitem__ if kind == NODE else plain for kind in kinds]
        columns = [
            map(to, column) for to, column in zip(convert, zip(*rows, strict=True), strict=True)
        ]
        converted += zip(*columns, strict=True) if kinds else rows
    return converted
