"""What every predicate means in one graph: its asserted bindings, widened by the rules."""

from collections.abc import Iterable, Iterator, Sequence

from kgcluster.graph.bindings import Binding, Link, Walk
from kgcluster.graph.catalog import Catalog
from kgcluster.graph.contents import Contents, Record
from kgcluster.graph.names import Names
from kgcluster.graph.nodes import Nodes
from kgcluster.graph.reasoning.derived import Derived
from kgcluster.logic.axioms import equality_rules
from kgcluster.logic.parser import parse_rule
from kgcluster.logic.program import Program, View
from kgcluster.logic.terms import Atom, Compare, Entity, Origin, Predicate, Rule, Var, X, terms_in
from kgcluster.logic.vocabulary import (
    IN_CLUSTER,
    IS_OR_UNDER,
    ONE_LEVEL_UP,
    SAME_AS,
    is_schema,
    usual_hierarchies,
)


def stored_rules(sources: Iterable[Record]) -> list[Rule]:
    return [
        parse_rule(text, Origin(source["name"], line))
        for source in sources
        for text, line in zip(source["rules"] or (), source["rule_lines"] or (), strict=True)
    ]


class Definitions:
    """Inclusions widen a binding, and a plain transitive closure is `walked`: neither is stored.

    Only the predicates in `stored` need the reasoner.
    """

    def __init__(
        self,
        contents: Contents,
        nodes: Nodes,
        rules: Sequence[Rule],
        hierarchies: Iterable[str] = (),
        asserted_only: bool = False,
    ) -> None:
        self.catalog = catalog = Catalog(contents, nodes)
        self.derived = Derived(contents)
        heads = [rule.head.predicate for rule in rules]
        self.names = Names(contents, catalog, nodes, heads, self._asserted_upward_links)
        declared = [name for source in contents.sources for name in source["hierarchies"] or ()]
        self.hierarchies = usual_hierarchies(self.names.known)
        self.hierarchies.update(filter(None, (self.names.find(Predicate(n, 2)) for n in declared)))
        for name in hierarchies:
            if not (named := self.names.named(name, 2)):
                raise self.names.unknown(name, 2)
            self.hierarchies.update(named)

        self.user_rules = self.names.resolve_rules(rules)
        every = [*catalog.axioms.rules, *self.user_rules]
        self.has_equality = self.finds_equalities()
        if self.has_equality:
            every += equality_rules([] if asserted_only else self._shared_by_equals(every))
        self.program = Program(every, self.hierarchies)
        self._forward: list[Binding] = []
        if turning := self._turning_rules():
            self.program = Program([*every, *turning], [*self.hierarchies, ONE_LEVEL_UP])
        self.walked = {p: walk for p in list(self.program.derivations) if (walk := self._walk(p))}
        self.derivable = self.program.derivations.keys() - self.walked.keys()
        self.stored = set() if asserted_only else self.derivable
        self._below: dict[Predicate, list[View]] = {}

    def finds_equalities(self) -> bool:
        """Whether any sameAs is asserted or stored. Only then are facts shared among equals."""
        return bool(self.asserted(SAME_AS) or self.derived.bindings(SAME_AS))

    def asserted(self, predicate: Predicate) -> list[Binding]:
        return (
            self._forward if predicate == ONE_LEVEL_UP else self.catalog.asserted.get(predicate, [])
        )

    def below(self, predicate: Predicate) -> list[View]:
        if predicate not in self._below:
            self._below[predicate] = list(self.program.below(predicate))
        return self._below[predicate]

    def own_bindings(self, predicate: Predicate) -> list[Binding]:
        """Those of the predicate itself, without the predicates that it includes."""
        if predicate in self.walked:
            return [self.walked[predicate]]
        derived = self.derived.bindings(predicate) if predicate in self.stored else []
        return [*self.asserted(predicate), *derived]

    def bindings(self, predicate: Predicate) -> list[Binding]:
        """Every place where facts of the predicate are found."""
        if predicate == IS_OR_UNDER:
            return [Walk(steps=self.upward_links(), reflexive=True)]
        found = dict.fromkeys(
            binding.flip(flipped)
            for included, flipped in self.below(predicate)
            for binding in self.own_bindings(included)
        )
        walks = [binding for binding in found if isinstance(binding, Walk)]
        covered = {step for walk in walks for step in _steps(walk)}
        return [binding for binding in found if binding not in covered]

    def upward_links(self) -> frozenset[Link]:
        """The links that lead one level up, in any hierarchy. They all point the same way."""
        bindings = (b for relation in self.program.hierarchies for b in self.bindings(relation))
        links = frozenset(step for binding in bindings for step in _steps(binding))
        return frozenset(link for link in links if not link.flipped) or links

    def _turning_rules(self) -> list[Rule]:
        """Neo4j walks quickly only in one direction. So where hierarchy links point both ways,
        as broader and narrower may, the downward ones that lack a mirror image are given one.
        """
        program = self.program
        views = {view for relation in self.hierarchies for view in program.below(relation)}
        used = sorted(
            v for v in views if self.asserted(v.predicate) or v.predicate in program.derivations
        )
        upward = [view.predicate for view in used if not view.flipped]
        downward = [view.predicate for view in used if view.flipped]
        self._forward = [b for p in upward for b in self.asserted(p) if isinstance(b, Link)]
        y, origin = Var("Y"), Origin("kgcluster", axiom="a hierarchy link, turned upward")
        head = Atom(ONE_LEVEL_UP.name, (X, y))
        bodies = [(Atom(p.name, (y, X)), Compare("!=", X, y)) for p in downward if upward]
        return [Rule(head, body, origin) for body in bodies]

    def _asserted_upward_links(self) -> Iterator[Link]:
        program = Program(self.catalog.axioms.rules)
        for included, _ in (view for p in self.hierarchies for view in program.below(p)):
            yield from (step for binding in self.asserted(included) for step in _steps(binding))

    def _walk(self, predicate: Predicate) -> Walk | None:
        """The path that the predicate is, if all it includes are links that point the same way."""
        program = self.program
        if not program.is_closure(predicate, bool(self.asserted(predicate))):
            return None
        steps: set[Binding] = set()
        for included, flipped in program.below(predicate):
            asserted = self.asserted(included)
            if included in program.derivations and not program.is_closure(included, bool(asserted)):
                return None
            steps.update(binding.flip(flipped) for binding in asserted)
        links = frozenset(step for step in steps if isinstance(step, Link))
        one_way = len({link.flipped for link in links}) == 1
        return Walk(steps=links) if one_way and links == steps else None

    def _shared_by_equals(self, rules: Iterable[Rule]) -> list[Predicate]:
        """What is derived from shared facts is shared too, unless a rule's head names an entity."""
        self.catalog.confirm(list(self.catalog.asserted))
        shared = {predicate for predicate, bindings in self.catalog.asserted.items() if bindings}
        for rule in rules:
            if any(isinstance(term, Entity) for term in terms_in(rule.head, *rule.body)):
                shared.add(rule.head.predicate)
        return sorted(p for p in shared - {IN_CLUSTER} if not is_schema(p.name))


def _steps(binding: Binding) -> list[Link]:
    if isinstance(binding, Walk):
        return [step.flip(binding.flipped) for step in binding.steps]
    return [binding] if isinstance(binding, Link) else []
