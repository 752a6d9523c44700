"""Rules and terms as Datalog text that the parser reads back."""

import datetime
import math
import re
from collections import Counter
from collections.abc import Iterable

from kgcluster.logic.prolog import BUILT_INS, LIST_BUILDERS
from kgcluster.logic.terms import (
    Aggregate,
    Arithmetic,
    Atom,
    Body,
    Compare,
    Entity,
    Expression,
    Literal,
    Not,
    Or,
    Rule,
    Term,
    Var,
    X,
    rewritten,
    terms_in,
    variables_in,
)

_PLAIN_NAME = re.compile(r"[a-z][A-Za-z0-9_]*")
_PLAIN_PREDICATE = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_KEYWORDS = {"true", "false", "not", "is", "mod", "aggregate_all", *LIST_BUILDERS, *BUILT_INS}
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def rule_text(rule: Rule) -> str:
    head, *body = _with_plain_variables((rule.head, *rule.body), keep=())
    return f"{_literal(head)} :- {_conjunction(body)}."


def body_text(body: Body) -> str:
    match _with_plain_variables(body, keep=[X]):
        case [Or(branches)]:
            return "; ".join(map(_conjunction, branches))
        case literals:
            return _conjunction(literals)


def name_text(name: str) -> str:
    """The name of an entity, quoted where it has to be."""
    return name if _PLAIN_NAME.fullmatch(name) and name not in _KEYWORDS else _quoted(name, "'")


def term_text(term: Term) -> str:
    match term:
        case Var(name):
            return name.partition("#")[0]
        case Entity(name):
            return name_text(name)
        case bool():
            return "true" if term else "false"
        case str():
            return _quoted(term, '"')
        case datetime.date() | datetime.time():
            return f'{type(term).__name__}("{term.isoformat()}")'
    return repr(term).replace("inf", "1e999") if math.isinf(term) else repr(term)


def _with_plain_variables(body: Body, keep: Iterable[Var]) -> Body:
    """Writes `_` for a variable that occurs once under `not`, and names a `_` that recurs."""
    uses = Counter(term for term in terms_in(*body) if isinstance(term, Var))
    negated = set(_negated_variables(body)) - set(keep)
    spare = (Var(f"_{n}") for n in range(1, 2 * len(uses) + 1) if Var(f"_{n}") not in uses)
    names: dict[Term, Term] = {v: next(spare) for v in uses if "#" in v.name and uses[v] > 1}
    names.update({v: Var("_") for v in negated if uses[v] == 1})
    return rewritten(body, lambda term: names.get(term, term) if isinstance(term, Var) else term)


def _negated_variables(body: Body) -> Iterable[Var]:
    for literal in body:
        match literal:
            case Not(inner):
                yield from variables_in(*inner)
            case Aggregate(body=inner):
                yield from _negated_variables(inner)
            case Or(branches):
                yield from (v for branch in branches for v in _negated_variables(branch))


def _conjunction(body: Iterable[Literal]) -> str:
    return ", ".join(map(_literal, body)) or "true"


def _literal(literal: Literal) -> str:
    match literal:
        case Atom(name, ()):
            return name_text(name)
        case Atom(name, args):
            plain = _PLAIN_PREDICATE.fullmatch(name) and name not in _KEYWORDS
            return f"{name if plain else name_text(name)}({', '.join(map(term_text, args))})"
        case Compare(operator, left, right):
            return f"{_expression(left)} {operator} {_expression(right)}"
        case Not((Atom() | Or() as only,)):
            return f"not {_literal(only)}"
        case Not(body):
            return f"not ({_conjunction(body)})"
        case Or(branches):
            return "(" + "; ".join(map(_conjunction, branches)) + ")"
        case Aggregate(result, function, terms, body):
            tuples = ", ".join(map(term_text, terms))
            return f"{term_text(result)} = {function} {{ {tuples} : {_conjunction(body)} }}"


def _expression(expression: Expression, nested: bool = False) -> str:
    match expression:
        case Arithmetic(operator, (operand,)):
            return f"{operator}({_expression(operand)})"
        case Arithmetic(operator, operands):
            text = f" {operator} ".join(_expression(part, nested=True) for part in operands)
            return f"({text})" if nested else text
    return term_text(expression)


def _quoted(text: str, quote: str) -> str:
    escaped = text.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\n", "\\n")
    return quote + _UNPRINTABLE.sub(lambda char: f"\\u{ord(char[0]):04x}", escaped) + quote
