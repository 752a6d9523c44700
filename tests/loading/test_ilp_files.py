import pytest

from kgcluster.errors import InputError, RuleError
from kgcluster.loaders.examples import read_entities

THEORY = """\
:- modeh(1, good(+item)).
:- consult(more), dynamic good/1.
:- [extra].
size(a, 3).
big(X) :- size(X, N), N > 2.
first(X, [X|_]) :- !.
heavy(X) :- size(X, 9).
heavy(X) :- size(X, N), !, N > 5.
light(X) :- size(X, _), not heavy(X).
"""


def test_every_argument_keeps_its_place(facts):
    text = "atm(d1, 'a, b. %', c, -2.5e-1, [x, [y, f(z)]]). p(a). p(a,\n b). q. % p(c).\np(a)."
    assert facts("a.pl", text) == {
        ("atm", "d1", "a, b. %", "c", -0.25, "[x,[y,f(z)]]"),
        ("p", "a"),
        ("p", "a", "b"),
        ("q",),
    }


def test_facts_in_a_txt_file_are_recognised(facts):
    assert facts("facts.txt", "% people\nta(c1,p1,autumn).\n") == {("ta", "c1", "p1", "autumn")}


def test_directives_are_counted_and_never_run(read):
    statements = read("a.pl", ":- dynamic p/1.\n:- [other].\n:- hierarchy(part).\npart(a, b).")
    assert statements.skipped["directives"].count == 2
    assert (statements.imports, statements.hierarchies) == (["other"], ["part"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("exs.pl", "pos(active(d1)).\nneg(active(d2))."),
        ("exs.pl", "active(d1).\n:- active(d2)."),
        ("exs.pl", "example(active(d1), 1).\nexample(active(d2), -1)."),
    ],
)
def test_marked_examples(facts, write, name, text):
    assert facts(name, text) == {("active", "d1")}
    assert read_entities(write(name, text)) == (["d1"], ["d2"], {"active"})


@pytest.mark.parametrize("name", ["train.n", "test_neg.txt", "negatives.pl", "fold1.neg.gz"])
def test_a_file_of_negatives_gives_no_facts_but_feeds_the_learner(facts, write, name):
    assert facts(name, "active(d2).") == set()
    assert read_entities(write(name, "active(d2).")).names == ["d2"]


def test_a_name_that_only_contains_neg_is_not_a_file_of_negatives(facts):
    assert facts("senegal.pl", "city(dakar).") == {("city", "dakar")}


def test_lists_of_names(write):
    listed = write("a.csv", 'id,score\n# none\n"grizzly, bear",1\n\nGO:1,2\nGO:1,3\n')
    assert read_entities(listed).names == ["grizzly, bear", "GO:1"]
    with pytest.raises(InputError, match=r"a.f:1: advises has 2 arguments"):
        read_entities(write("a.f", "advises(a, b)."))


def test_prolog_in_a_rule_file_stops_the_load(read):
    with pytest.raises(RuleError, match=r"a.dl:2: a cut(.|\n)*--skip-bad"):
        read("a.dl", "p(a).\nq(X) :- p(X), !.")


def test_a_background_theory_loads_without_its_prolog_and_all_that_rests_on_it(read):
    statements = read("a.pl", THEORY)
    assert [rule.head.name for rule in statements.rules] == ["big"]
    assert [line for line, _ in statements.refused] == [6, 7, 8, 9]


def test_an_entity_that_only_a_rule_names_exists(read):
    statements = read("a.dl", "size(X, big) :- p(X, other).\nq(Y) :- p(_, _), Y = made.")
    assert set(statements.mentioned()) == {"big", "made"}
