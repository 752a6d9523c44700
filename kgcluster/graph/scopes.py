"""What a user means by CLASS: a class, an ontology term, a stored cluster or a goal in X."""

from itertools import count

from kgcluster import cypher
from kgcluster.errors import RuleError, UnknownNameError
from kgcluster.graph.connection import Connection
from kgcluster.graph.names import Names
from kgcluster.logic.parser import parse_goal
from kgcluster.logic.safety import why_unsafe
from kgcluster.logic.terms import Atom, Body, Compare, Not, Term, Var, X, rewritten, variables_in
from kgcluster.logic.vocabulary import IN_CLUSTER, SAME_AS

_EQUAL = Var("Equal")
FIRST_OF_EQUALS = Not((Atom(SAME_AS.name, (X, _EQUAL)), Compare("<", _EQUAL, X)))


def scope_body(connection: Connection, names: Names, text: str, where: str | None) -> Body:
    """A resolved body in X. Its other variables are S1, S2, ..., so that a label can follow it."""
    numbers = count(1)
    body = _apart(_members(connection, names, text.strip()), numbers)
    if where:
        narrowing = names.resolve(parse_goal(where, given=[X]))
        if X not in variables_in(*narrowing):
            raise RuleError(
                "--where must speak of X, the entity, as in 'released(X, Y), Y > 1999'."
            )
        body += _apart(narrowing, numbers)
    return body


def _members(connection: Connection, names: Names, text: str) -> Body:
    if "/" in text and connection.read(cypher.query("graph/has_cluster"), id=text):
        return (Atom(IN_CLUSTER.name, (X, text)),)
    try:
        return names.resolve((Atom(text, (X,)),))
    except UnknownNameError:
        if "(" not in text and "=" not in text:
            raise
    goal = parse_goal(text)
    if why_unsafe(goal, [X]):
        raise RuleError(
            f"The goal must say what X, the entity, ranges over, as in 'logp(X, _)': {text}"
        )
    return names.resolve(goal)


def _apart(body: Body, numbers: "count[int]") -> Body:
    named = [v for v in variables_in(*body) if v != X and (not v.anonymous or "term" in v.name)]
    fresh: dict[Term, Term] = {variable: Var(f"S{next(numbers)}") for variable in named}
    fresh |= {
        v: Var(f"_#S{next(numbers)}") for v in variables_in(*body) if v.anonymous and v not in fresh
    }
    return rewritten(body, lambda term: fresh.get(term, term) if isinstance(term, Var) else term)
