"""The Herbrand distance of ground programs beside clingo's enumeration of their models."""

import clingo
import numpy as np
import pytest

from kgcluster.engine import herbrand
from kgcluster.engine.herbrand import CERTAIN, GroundRule, herbrand_distances
from kgcluster.errors import LimitError


def by_clingo(features, rules, atoms, p):
    program = [f"{{ a(0..{atoms - 1}) }}. a({CERTAIN})."]
    program += [f":- not a({h}), {', '.join(f'a({b})' for b in body)}." for h, body in rules]
    control = clingo.Control(["0"])
    control.add("base", [], "\n".join(program))
    control.ground([("base", [])])
    worlds = []
    control.solve(
        on_model=lambda model: worlds.append(
            np.isin(features, [atom.arguments[0].number for atom in model.symbols(atoms=True)])
        )
    )
    differing = np.mean([(world[:, None] != world).sum(axis=2) for world in worlds], axis=0)
    return differing ** (1 / p) / features.shape[1]


def random_program(seed, atoms, acyclic):
    rng = np.random.default_rng(seed)
    rules = []
    for _ in range(rng.integers(12)):
        chosen = rng.choice(atoms, rng.integers(2, 5), replace=False).tolist()
        head, *body = sorted(chosen) if acyclic else chosen
        rules.append(GroundRule(head, tuple(body)))
    return rng.integers(CERTAIN, atoms, size=(5, 3)), rules


@pytest.mark.parametrize("p", [1, 2])
def test_enumeration_is_exact(p):
    for seed in range(20):
        features, rules = random_program(seed, 8, acyclic=False)
        found = herbrand_distances(features, rules, p)
        assert found.exact
        assert found.table == pytest.approx(by_clingo(features, rules, 8, p), abs=1e-6)


def test_sampling_is_uniform_even_with_equivalent_atoms(monkeypatch):
    monkeypatch.setattr(herbrand, "MOST_ENUMERATED_ATOMS", 0)
    for seed in range(8):
        features, rules = random_program(seed, 9, acyclic=True)
        rules += [GroundRule(0, (1,)), GroundRule(1, (0,))]
        found = herbrand_distances(features, rules, seed=seed)
        assert (found.exact, found.settled) == (False, True)
        assert found.table == pytest.approx(by_clingo(features, rules, 9, 1), abs=0.025)


def test_models_that_flips_cannot_reach_are_not_sampled(monkeypatch):
    monkeypatch.setattr(herbrand, "MOST_ENUMERATED_ATOMS", 0)
    circle = [GroundRule(0, (1, 2)), GroundRule(1, (0, 2)), GroundRule(2, (0, 1))]
    with pytest.raises(LimitError, match="circle"):
        herbrand_distances(np.array([[0], [1]]), circle)


def test_chains_that_stay_apart_are_reported():
    # h(i, j) :- x(i), y(j). Nearly all models have no x or no y, and flips never cross over.
    rules = [GroundRule(61 + 31 * i + j, (i, 30 + j)) for i in range(30) for j in range(31)]
    assert not herbrand_distances(np.array([[0], [30]]), rules).settled
