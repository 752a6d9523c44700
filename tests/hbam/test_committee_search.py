"""Optimised committees, and the unfolding of a committee file."""

import numpy as np
import pytest

from kgcluster.engine import committee
from kgcluster.engine.committee import optimise_committee
from kgcluster.errors import RuleError
from kgcluster.logic.parser import parse_clauses, parse_goal
from kgcluster.logic.printer import body_text
from kgcluster.logic.unfolding import Unfolder


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(committee, "EVALUATIONS", 1200)


@pytest.mark.parametrize("optimiser", ["anneal", "genetic"])
def test_one_feature_is_kept_for_each_hidden_trait(optimiser):
    rng = np.random.default_rng(0)
    traits = np.repeat(rng.random((150, 3)) < 0.5, 6, axis=1) ^ (rng.random((150, 18)) < 0.03)
    rows = np.c_[traits, rng.random((150, 10)) < 0.5]
    members = optimise_committee(np.c_[rows, ~rows], 3, optimiser=optimiser)
    assert sorted(member[0] % 28 // 6 for member in members) == [0, 1, 2]


def test_a_conjunction_is_grown_where_no_single_feature_will_do():
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 200)) < 0.7
    traits = np.repeat([a & b, ~(a & b)], 40, axis=0).T ^ (rng.random((200, 80)) < 0.3)
    assert optimise_committee(np.c_[a, b, traits], 1) == ((0, 1),)


def test_identical_rows_need_no_committee():
    assert optimise_committee(np.ones((5, 3)), 2) == ()


def unfolded(rules, goal):
    return body_text(Unfolder(parse_clauses(rules, "f.dl")).unfolded(parse_goal(goal)))


def test_helpers_unfold_without_capturing_variables():
    rules = """
        up(A, B) :- child(B, A).
        grand(Y) :- up(Y, X), up(X, Z), not male(Z).
        grand(Y) :- elder(Y).
        male(X) :- male(X).
    """
    assert unfolded(rules, "grand(X)") == "child(V1, X), child(V2, V1), not male(V2); elder(X)"


def test_recursion_is_refused_by_line():
    with pytest.raises(RuleError, match=r"f\.dl:1: old/1 is recursive"):
        unfolded("old(X) :- child(X, Y), old(Y).", "old(X)")
