"""The parser and the printer, without a server."""

import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcluster.errors import RuleError
from kgcluster.logic.meaning import Fact
from kgcluster.logic.parser import Directive, Refusal, parse_clauses, parse_goal
from kgcluster.logic.printer import body_text, rule_text
from kgcluster.logic.terms import Atom, Entity, X


def clauses(text):
    return list(parse_clauses(text, "kb.dl"))


def test_facts_keep_every_kind_of_argument():
    text = 'p(a, \'B, c.%\', "s", -1.5e2, 7, true, date("2020-01-31"), [x, f(1)]). q.\n% c\nr(b).'
    values = "s", -150.0, 7, True, datetime.date(2020, 1, 31), "[x,f(1)]"
    assert clauses(text) == [
        Fact("p", (Entity("a"), Entity("B, c.%"), *values), 1),
        Fact("q", (), 1),
        Fact("r", (Entity("b"),), 3),
    ]


def test_directives_are_passed_over_whatever_they_hold():
    found = clauses(":- modeh(*, p(+a, -b, #c)).\n:- [file].\np(a).")
    assert found == [
        Directive("modeh(*, p(+a, -b, #c))", 1),
        Directive("[file]", 2),
        Fact("p", (Entity("a"),), 3),
    ]


@pytest.mark.parametrize(
    ("clause", "cause"),
    [
        ("p(X) :- q(Y).", "nothing gives X its values"),
        ("p(X) :- not q(X).", "nothing gives X its values"),
        ("p(X) :- q(X), X < Y.", "nothing gives Y its values"),
        ("p(X) :- q(X), not r(X, Y).", "Y occurs only under `not`"),
        ("p(X, N) :- N = count { Y : q(X, Y) }.", "nothing gives X its values"),
        ("p(X) :- q(X); r(Y).", "nothing gives X its values"),
        ("p(X) :- q(X), !.", "a cut"),
        ("p(X) :- (q(X) -> r(X); s(X)).", "if-then-else"),
        ("p([H|T]) :- q(H), p(T).", "builds a list"),
        ("p(s(X)) :- p(X).", "nested term"),
        ("p(L) :- findall(X, q(X), L).", "Use an aggregate"),
        ("likes(Ann, bob).", "quote it: 'Ann'"),
    ],
)
def test_what_is_not_datalog_is_refused_by_line(clause, cause):
    _, refusal, after = clauses(f"q(a).\n{clause}\nq(b).")
    assert isinstance(refusal, Refusal)
    assert (refusal.line, after.line) == (2, 3)
    assert cause in refusal.message


@pytest.mark.parametrize("text", ["p(a", "p(a) q(b).", "p('a).", "p(a) :- .", "p(" * 5000])
def test_a_syntax_error_names_its_line(text):
    with pytest.raises(RuleError, match=r"^kb\.dl:2: syntax error"):
        clauses(f"q(a).\n{text}")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("p(X) :- q(X), \\+ r(X, _).", "p(X) :- q(X), not r(X, _)."),
        ("p(Y) :- q(X), Y is X - 2 - 1 * 3.", "p(Y) :- q(X), Y = (X - 2) - (1 * 3)."),
        ("p(X + 1) :- q(X), X =< 3, X =\\= 2.", "p(_1) :- q(X), X <= 3, X != 2, _1 = X + 1."),
        ("p(N) :- aggregate_all(sum(V), q(K, V), N).", "p(N) :- N = sum { V, K : q(K, V) }."),
        (
            "p(X) :- q(X), #count { Y : r(X, Y) } > 1.",
            "p(X) :- q(X), _1 = count { Y : r(X, Y) }, 1 < _1.",
        ),
    ],
)
def test_other_spellings_mean_the_same(written, meant):
    assert rule_text(clauses(written)[0]) == meant == rule_text(clauses(meant)[0])


constants = st.one_of(
    st.text().map(Entity),
    st.text(),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(allow_nan=False),
    st.booleans(),
    st.dates(),
    st.datetimes(),
)


@given(st.text(min_size=1), st.lists(constants, max_size=3))
@settings(max_examples=200)
def test_any_name_and_value_survives_printing(name, args):
    body = (Atom(name, (X, *args)),)
    (again,) = parse_goal(body_text(body))
    assert (again,) == body
    assert list(map(type, again.args)) == list(map(type, body[0].args))


PIECES = [*'(),;.=<+-1"[]|{}:!%\nXp_', "q(X)", ":-", "not", "\\+", "'a'", "count", "is", "/*"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join))
@settings(max_examples=500)
def test_any_goal_gives_a_body_or_a_plain_error(text):
    try:
        body = parse_goal(text)
    except RuleError as error:
        assert "goal" in str(error)
    else:
        assert body_text(parse_goal(body_text(body))) == body_text(body)
