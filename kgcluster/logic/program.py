"""The structure of a set of rules: inclusions, plain closures, dependencies and strata."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from graphlib import TopologicalSorter
from typing import NamedTuple

from kgcluster.errors import RuleError
from kgcluster.logic.printer import rule_text
from kgcluster.logic.terms import Atom, Predicate, Rule, Term, Var, atoms_in
from kgcluster.logic.vocabulary import IS_OR_UNDER


class View(NamedTuple):
    """A predicate, with its two arguments swapped if `flipped`."""

    predicate: Predicate
    flipped: bool = False


class Component(NamedTuple):
    """Predicates that depend on one another. Each stratum needs those before it complete."""

    predicates: tuple[Predicate, ...]
    stratum: int


class Program:
    """Rules, split in two kinds.

    An inclusion, `p(X) :- q(X)`, `p(X, Y) :- q(X, Y)` or `p(X, Y) :- q(Y, X)`, only widens where
    `p` is looked for. Every other rule is a derivation.
    """

    def __init__(self, rules: Iterable[Rule], hierarchies: Iterable[Predicate] = ()) -> None:
        self.rules = list(dict.fromkeys(rules))
        self.hierarchies = sorted(set(hierarchies))
        self.inclusions: dict[Predicate, dict[View, Rule]] = defaultdict(dict)
        self.derivations: dict[Predicate, list[Rule]] = defaultdict(list)
        self._including: dict[Predicate, set[Predicate]] = defaultdict(set)
        self._reads: dict[Predicate, set[Predicate]] = defaultdict(set)
        self._reads[IS_OR_UNDER].update(self.hierarchies)
        for rule in self.rules:
            head = rule.head.predicate
            self._reads[head].update(atom.predicate for atom, _ in atoms_in(rule.body))
            if view := _included(rule):
                self.inclusions[head][view] = rule
                self._including[view.predicate].add(head)
            else:
                self.derivations[head].append(rule)

    def below(self, predicate: Predicate) -> dict[View, View | None]:
        """All that `predicate` includes, itself first, each with the view that includes it."""
        found: dict[View, View | None] = {View(predicate): None}
        queue = [View(predicate)]
        for view in queue:
            for inner in self.inclusions.get(view.predicate, ()):
                seen_from_top = View(inner.predicate, inner.flipped != view.flipped)
                if seen_from_top not in found:
                    found[seen_from_top] = view
                    queue.append(seen_from_top)
        return found

    def parents(self, predicate: Predicate) -> set[Predicate]:
        """What includes the predicate directly, the same way round."""
        including = self._including.get(predicate, ())
        return {parent for parent in including if View(predicate) in self.inclusions[parent]}

    def above(self, predicate: Predicate) -> set[Predicate]:
        return _reachable([predicate], self._including) - {predicate}

    def needed_for(self, predicates: Iterable[Predicate]) -> set[Predicate]:
        """These predicates and all that they depend on."""
        return _reachable(predicates, self._reads)

    def depending_on(self, predicates: set[Predicate], past: set[Predicate]) -> set[Predicate]:
        """These predicates and all that depend on them, not counting those to go `past`."""
        readers: dict[Predicate, set[Predicate]] = defaultdict(set)
        for head in self._reads.keys() - past - {IS_OR_UNDER}:
            for read in self._reads[head]:
                readers[read].add(head)
        return _reachable(predicates, readers)

    def reads(self, predicate: Predicate) -> set[Predicate]:
        return self._reads.get(predicate, set())

    def is_closure(self, predicate: Predicate, has_facts: bool) -> bool:
        """Whether its derivations only make it the transitive closure of what it includes."""
        itself = View(predicate)
        chains = [_chain(rule) for rule in self.derivations.get(predicate, ())]
        if not chains or not all(chain and itself in chain for chain in chains):
            return False
        base = set(self.inclusions.get(predicate, ()))
        before = {chain[0] for chain in chains if chain and chain[1] == itself}
        after = {chain[1] for chain in chains if chain and chain[0] == itself}
        if not before | after <= base | {itself}:
            return False
        return itself in before or (not has_facts and base in (before, after))

    @cached_property
    def components(self) -> list[Component]:
        """Lowest first. Refuses recursion through negation or aggregation."""
        number = self._component_numbers()
        members: dict[int, list[Predicate]] = defaultdict(list)
        steps: dict[int, dict[int, int]] = {component: {} for component in number.values()}
        for predicate, component in number.items():
            members[component].append(predicate)
            steps[component].update(
                {number[read]: 0 for read in self.reads(predicate) if number[read] != component}
            )
        for rule in self.rules:
            for atom, monotone in atoms_in(rule.body):
                if not monotone or atom.predicate == IS_OR_UNDER:
                    head, read = number[rule.head.predicate], number[atom.predicate]
                    if head == read:
                        raise _unstratified(rule, atom)
                    steps[head][read] = 1
        strata: dict[int, int] = {}
        for component in TopologicalSorter(steps).static_order():
            lower = steps[component].items()
            strata[component] = max((strata[read] + step for read, step in lower), default=0)
        return [Component(tuple(members[at]), stratum) for at, stratum in strata.items()]

    def _component_numbers(self) -> dict[Predicate, int]:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        index = {p: at for at, p in enumerate(sorted(self.needed_for(self._reads)))}
        edges = [(index[head], index[read]) for head in index for read in self.reads(head)]
        ends = ([head for head, _ in edges], [read for _, read in edges])
        graph = coo_array(([True] * len(edges), ends), shape=(len(index), len(index)), dtype=bool)
        _, numbers = connected_components(graph, connection="strong")
        return dict(zip(index, numbers.tolist(), strict=True))


def _unstratified(rule: Rule, atom: Atom) -> RuleError:
    head = rule.head.predicate
    through = "" if atom.predicate == head else f", which depends on {head} in turn"
    return RuleError(
        f"{rule.origin}: {head} is recursive through negation or aggregation: it needs all of "
        f"{atom.predicate}{through}.\n  {rule_text(rule)}\n"
        "Define what is negated or aggregated by rules that do not use this one."
    )


def _reachable(
    start: Iterable[Predicate], edges: dict[Predicate, set[Predicate]]
) -> set[Predicate]:
    queue = list(start)
    found = set(queue)
    for predicate in queue:
        new = edges.get(predicate, set()) - found
        found |= new
        queue += new
    return found


def _distinct_variables(*terms: Term) -> bool:
    return all(isinstance(term, Var) for term in terms) and len(set(terms)) == len(terms)


def _view(atom: Atom, args: tuple[Term, ...]) -> View | None:
    """How to read the atom so that it has these arguments."""
    if atom.args in (args, args[::-1]) and atom.predicate != IS_OR_UNDER:
        return View(atom.predicate, atom.args != args)
    return None


def _included(rule: Rule) -> View | None:
    match rule.body:
        case [Atom() as atom] if len(atom.args) in (1, 2) and _distinct_variables(*atom.args):
            return _view(atom, rule.head.args)
    return None


def _chain(rule: Rule) -> tuple[View, View] | None:
    """The two steps of `p(X, Z) :- a(X, Y), b(Y, Z)`, in whatever order they are written."""
    match rule.head.args, rule.body:
        case (start, end), (Atom(_, (_, _)) as one, Atom(_, (_, _)) as other):
            first, second = (one, other) if start in one.args else (other, one)
            middle = first.args[first.args[0] == start]
            steps = _view(first, (start, middle)), _view(second, (middle, end))
            if _distinct_variables(start, middle, end) and steps[0] and steps[1]:
                return steps[0], steps[1]
    return None
