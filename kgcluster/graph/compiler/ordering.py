"""Which steps of a branch belong together, and which lookup should come next."""

from collections.abc import Collection, Iterable

from kgcluster.graph.bindings import NODE, Given, Listed, Pinned, Reached, Walk
from kgcluster.graph.compiler.branches import Kinds, Lookup, Step, variables_of
from kgcluster.logic.terms import Aggregate, Not, Var, atoms_in


def independent_groups(
    steps: Iterable[Step], known: Collection[Var], kinds: Kinds
) -> list[list[Step]]:
    """The steps, grouped so that no two groups share an unknown."""
    groups: list[tuple[set[Var], list[Step]]] = []
    for step in steps:
        unknown, members = set(variables_of(kinds, step)).difference(known), [step]
        for joined in [group for group in groups if group[0] & unknown]:
            groups = [group for group in groups if group is not joined]
            unknown, members = unknown | joined[0], joined[1] + members
        groups.append((unknown, members))
    return [members for _, members in groups]


def cheapest_lookup(steps: Iterable[Step], known: Kinds, constants: set[Var]) -> Lookup:
    def cost(lookup: Lookup) -> tuple[int, bool]:
        binding = lookup.bindings[0]
        given = variables_of(known, lookup)
        nodes = {v for v in given if known[v] == NODE}
        ranks = [
            isinstance(binding, Given | Listed),
            isinstance(binding, Pinned) and len(binding.targets) == 1,
            isinstance(binding, Pinned | Reached) and not known,
            bool(nodes - constants),
            bool(nodes),
            bool(given),
            not all(isinstance(arg, Var) for arg in lookup.args),
            True,
        ]
        return ranks.index(True), any(isinstance(each, Walk) for each in lookup.bindings)

    return min((step for step in steps if isinstance(step, Lookup)), key=cost)


def is_costly(step: Step) -> bool:
    """Whether it may visit much of the graph for one row, as the total of a department does."""
    return isinstance(step, Aggregate) or (
        isinstance(step, Not) and len(list(atoms_in(step.body))) > 1
    )
