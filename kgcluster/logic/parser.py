"""Datalog text to facts, rules and goals. Prolog that is not Datalog is refused by line."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from kgcluster.errors import RuleError
from kgcluster.logic.meaning import BOOLEANS, MAX_ARITY, Fact, NotDatalogError, body_of, clause_of
from kgcluster.logic.prolog import (
    GAP,
    NUMBER,
    Reader,
    number,
)
from kgcluster.logic.safety import why_unsafe
from kgcluster.logic.terms import (
    Body,
    Constant,
    Entity,
    Origin,
    Rule,
    Var,
)

# Most of a large file is facts of plain names and numbers, which one match reads whole.
_PLAIN = rf"(?:[a-z]\w*+|-?{NUMBER})"
_PLAIN_FACT = re.compile(
    rf"([a-zA-Z]\w*+)\(({_PLAIN}(?:, ?{_PLAIN}){{0,{MAX_ARITY - 1}}}+)\)\.(?!\.)"
)
_DIRECTIVE = re.compile(r":-|\?-|#[a-z]")


class Directive(NamedTuple):
    """A clause with no head, as written after its `:-` and before its full stop. Never run."""

    text: str
    line: int


class Refusal(NamedTuple):
    """A well-formed clause that Datalog cannot express, with the cause and the remedy."""

    line: int
    message: str


def parse_clauses(text: str, source: str) -> Iterator[Fact | Rule | Directive | Refusal]:
    """Each clause of a file, in order. Raises `RuleError` at the first syntax error."""
    reader = Reader(text, source)
    constants = _Constants()
    line, counted = 1, 0
    while (gap := GAP.match(text, reader.position)) and (start := gap.end()) < len(text):
        line += text.count("\n", counted, start)
        counted = start
        if plain := _PLAIN_FACT.match(text, start):
            reader.position = plain.end()
            yield Fact(plain[1], tuple([constants[arg] for arg in plain[2].split(",")]), line)
        elif text.startswith("//", start):
            reader.position = text.find("\n", start) + 1 or len(text)
        elif _DIRECTIVE.match(text, start):
            reader.skip_clause()
            yield Directive(text[start : reader.position - 1].lstrip(":?-").strip(), line)
        else:
            try:
                yield clause_of(reader.clause(), Origin(source, line))
            except NotDatalogError as cause:
                yield Refusal(line, str(cause))


def parse_rule(text: str, origin: Origin) -> Rule:
    """One rule, as `rule_text` wrote it."""
    (rule,) = parse_clauses(text, origin.source)
    if not isinstance(rule, Rule):
        raise RuleError(f"{origin}: the stored rule cannot be read: {text} Load its file again.")
    return Rule(rule.head, rule.body, origin)


def parse_goal(text: str, given: Collection[Var] = ()) -> Body:
    """A body on its own, with or without `?-` and a full stop. `given` variables have values."""
    reader = Reader(text.strip().removeprefix("?-"), "goal")
    tree = reader.clause(final_dot=False)
    reader.expect_end()
    try:
        body = body_of(tree)
    except NotDatalogError as cause:
        raise RuleError(f"In the goal, {cause}") from None
    if cause_and_remedy := why_unsafe(body, [], given):
        raise RuleError(f"The goal is unsafe: {cause_and_remedy}")
    return body


class _Constants(dict[str, Constant]):
    """The constant for each plain spelling, made once."""

    def __missing__(self, spelling: str) -> Constant:
        text = spelling.strip()
        self[spelling] = BOOLEANS.get(text, Entity(text)) if text[0].isalpha() else number(text)
        return self[spelling]
