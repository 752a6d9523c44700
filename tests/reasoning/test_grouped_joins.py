"""Rules that Neo4j would answer with a scan a row: the answers are clingo's, in linear work."""

import random

import pytest
from random_programs import least_model

PEOPLE = 600
BODIES = [
    "city(X, C), not closed(C)",
    "person(X), city(X, C), size(C, N), N > 50",
    "person(X), not ( city(X, C), size(C, N), N > 50 )",
    "city(X, C), age(X, A), not ( city(Y, C), age(Y, B), B > A )",
    "city(X, C), age(X, A), A = #max { B : city(Y, C), age(Y, B) }",
    "city(X, C), age(X, A), not ( city(Y, C), age(Y, A), X != Y )",
    "city(X, C), age(X, A), city(Y, C), age(Y, A), X != Y",
    "person(X), city(X, C), N = #count { Y : city(Y, C) }, N > 4",
    "age(X, A), N = #count { Y : age(Y, B), B > A }, N < 100",
    "age(X, A), 0 = #sum { N, C : size(C, N), N = A }",
    "person(X), N = #count { Y : knows(X, Y), city(Y, C), closed(C) }, N > 0",
    "person(X), works(X, D), N = #count { Y : works(Y, D) }, N > 200",
    "works(X, D), age(X, A), A = #max { B : works(Y, D), age(Y, B) }",
    "works(X, D), not ( works(Y, D), knows(p5, Y) )",
    "age(X, 5), not ( city(_, C), size(C, N), N < 0 )",
    "age(X, 5), city(_, C), size(C, 133)",
    "person(X), city(X, C), ( closed(C) ; size(C, 7) )",
    "person(X), ( age(X, 3) ; city(X, C), closed(C) )",
]


@pytest.fixture(scope="module")
def facts(module_graph):
    draw = random.Random(0).randrange
    text = "".join(
        f'person(p{n}). age(p{n}, {draw(30)}). city(p{n}, "c{draw(200)}"). '
        f'knows(p{n}, p{draw(PEOPLE)}). closed("c{n * 3}"). size("c{n}", {draw(20) * 7}).\n'
        f"works(p{n}, d{draw(3)}).\n"
        for n in range(PEOPLE)
    )
    module_graph.load_text(text, name="people")
    return text


def reads(plan):
    return plan["dbHits"] + sum(map(reads, plan.get("children", ())))


@pytest.mark.parametrize("body", BODIES)
def test_answers_and_work(module_graph, facts, body):
    model = least_model(f"{facts} found(X) :- {body}.")
    expected = {fact.arguments[0].name for fact in model if fact.name == "found"}
    module_graph.load_text(f"found(X) :- {body}.", name="rule")

    assert {row["X"] for row in module_graph.query("found(X)")} == expected
    assert 0 < len(expected) < PEOPLE
    with module_graph._knowledge() as knowledge:
        query = knowledge.cypher(knowledge.definitions.user_rules[0].body)
    profile = module_graph.connection.driver.execute_query(f"PROFILE {query}").summary.profile
    assert reads(profile) < 40 * PEOPLE
