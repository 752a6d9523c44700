from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from kgcluster.logic.concept_rules import as_body
from kgcluster.logic.concepts import Instance, Is, Role, Some, all_of, conjuncts, some
from kgcluster.logic.lgg import lgg, pruned, subsumes, with_constants_alone
from kgcluster.logic.terms import Entity, X

NO_CUT = 10_000
classes = st.sampled_from([Instance(name) for name in "abc"])


def trees(depth):
    parts = classes
    if depth:
        below = trees(depth - 1)
        parts |= st.builds(some, st.sampled_from([Role("r"), Role("s")]), below)
        parts |= st.builds(Some, st.just(Role("t", 3)), st.tuples(below, below))
    return st.lists(parts, max_size=3).map(all_of)


def theta_subsumes(general, specific):
    """By the definition: some substitution makes each literal of the one a literal of the other."""

    def extends(atoms, theta):
        if not atoms:
            return True
        first, *rest = atoms
        return any(
            extends(rest, {**theta, **pairs})
            for other in as_body(specific)
            if other.predicate == first.predicate
            for pairs in [dict(zip(first.args, other.args, strict=True))]
            if all(theta.get(variable, term) == term for variable, term in pairs.items())
        )

    return extends(as_body(general), {X: X})


@settings(max_examples=60)
@given(trees(2), trees(2), trees(2))
def test_the_lgg_is_the_least_upper_bound(first, second, third):
    least = lgg(first, second, NO_CUT)

    assert theta_subsumes(least, first)
    assert theta_subsumes(least, second)
    assert theta_subsumes(least, lgg(second, first, NO_CUT))
    for other in third, lgg(third, first, NO_CUT), lgg(third, least, NO_CUT):
        above_both = theta_subsumes(other, first) and theta_subsumes(other, second)
        assert theta_subsumes(other, least) == above_both


@settings(max_examples=60)
@given(trees(2), trees(2))
def test_subsumption_is_theta_subsumption_and_results_are_reduced(first, second):
    assert subsumes(first, second) == theta_subsumes(first, second)
    parts = conjuncts(lgg(first, second, NO_CUT)) if first != second else ()
    assert not any(theta_subsumes(a, b) for a, b in product(parts, parts) if a != b)


@settings(max_examples=30)
@given(trees(2), trees(2))
def test_a_bounded_lgg_still_covers_both(first, second):
    bounded = lgg(first, second, width=1)

    assert theta_subsumes(bounded, first)
    assert theta_subsumes(bounded, second)


def test_equal_constants_stay_and_different_ones_become_variables():
    def person(name):
        return all_of([Is(Entity(name)), Instance("female")])

    def child_of(mother, teacher):
        return all_of(
            [some(Role("mother"), person(mother)), some(Role("teacher"), person(teacher))]
        )

    assert with_constants_alone(lgg(child_of("ann", "eve"), child_of("ann", "liz"))) == all_of(
        [some(Role("mother"), Is(Entity("ann"))), some(Role("teacher"), Instance("female"))]
    )


def test_pruning_reaches_nested_conditions():
    needed = some(Role("r"), Instance("a"))
    whole = all_of([Instance("c"), some(Role("r"), all_of([Instance("a"), Instance("b")]))])

    assert pruned(whole, lambda candidate: subsumes(needed, candidate)) == needed
