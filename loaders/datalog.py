"""Datalog, and Prolog as ILP systems write it: directives, examples and background theories."""

import re
from collections.abc import Iterable, Iterator

from kgcluster.errors import RuleError
from kgcluster.loaders.examples import NEGATIVE, example_in, holds_negatives
from kgcluster.loaders.files import File
from kgcluster.loaders.options import Options
from kgcluster.logic.parser import Directive, Fact, Refusal, parse_clauses
from kgcluster.logic.statements import EXISTS, NODE, Columns, Shape, Statements, plain
from kgcluster.logic.terms import (
    Aggregate,
    Body,
    Compare,
    Entity,
    Not,
    Or,
    Rule,
    Term,
    atoms_in,
    is_iri,
    terms_in,
)

_HIERARCHY = re.compile(r"hierarchy\(\s*(?:'([^']+)'|(\w+))\s*(?:/\s*2\s*)?\)")
_CONSULT = re.compile(r"(?:consult|ensure_loaded|include|#include)\b\s*\(?(.+?)\)?|\[(.+)\]", re.S)
_MODE = re.compile(r"mode[hb]?\(|determination\(")
_CLAUSE_START = re.compile(r"(?:^|\.\s)\s*(\w+)")
_PROLOG_LIBRARY = frozenset(
    ("member", "memberchk", "append", "length", "is_list", "nth0", "nth1", "sort", "msort")
) | {"number", "float", "integer", "atom", "atomic", "ground", "between", "succ", "hypothesis"}
_SHOWN_REFUSALS = 10


def read(file: File, format: str, options: Options) -> Statements:
    negative = holds_negatives(file)
    return read_text(file.text(), file.name, options.skip_bad or file.suffix == ".b", negative)


def read_text(text: str, name: str, skip_bad: bool, negative: bool = False) -> Statements:
    """A clause that is not Datalog stops the load, unless `skip_bad` or this is an ILP theory."""
    statements = Statements(name, "datalog")
    relations: dict[tuple[str, tuple[str, ...]], Columns] = {}
    refusals: list[Refusal] = []
    for clause in parse_clauses(text, name):
        if isinstance(clause, Rule):
            statements.rules.append(clause)
        elif isinstance(clause, Refusal):
            refusals.append(clause)
        elif (example := example_in(clause)) and example[0] == NEGATIVE:
            statements.skip("negative examples", clause.line)
        elif isinstance(clause, Directive):
            skip_bad |= _MODE.match(clause.text) is not None
            _note_directive(clause, statements)
        elif negative:
            statements.skip("negative examples (the file's name says so)", clause.line)
        else:
            _add(example[1] if example else clause, statements, relations)
    if refusals and not skip_bad:
        raise RuleError(_refusal_text(name, refusals))
    if skip_bad:
        refusals += _drop_dependent_rules(statements, refusals, text.split("\n"))
    statements.refused = sorted(refusals)
    statements.extend(EXISTS, [entity.id for rule in statements.rules for entity in _made(rule)])
    statements.declared.ids = [id for id in statements.mentioned() if is_iri(id)]
    return statements


def _add(
    fact: Fact, statements: Statements, relations: dict[tuple[str, tuple[str, ...]], Columns]
) -> None:
    typed = [(NODE, arg.id) if isinstance(arg, Entity) else plain(arg) for arg in fact.args]
    key = fact.name, tuple([kind for kind, _ in typed])
    if key not in relations:
        relations[key] = statements.columns(Shape(*key))
    for column, (_, entry) in zip(relations[key], typed, strict=True):
        column.append(entry)


def _note_directive(directive: Directive, statements: Statements) -> None:
    if hierarchy := _HIERARCHY.fullmatch(directive.text):
        statements.hierarchies.append(hierarchy[1] or hierarchy[2])
        return
    statements.skip("directives", directive.line)
    if consult := _CONSULT.fullmatch(directive.text):
        statements.imports += [
            name.strip("'\" \n") for name in (consult[1] or consult[2]).split(",")
        ]


def _refusal_text(name: str, refusals: list[Refusal]) -> str:
    lines = [f"{name}:{line}: {message}" for line, message in refusals[:_SHOWN_REFUSALS]]
    if len(refusals) > _SHOWN_REFUSALS:
        lines.append(f"{len(refusals) - _SHOWN_REFUSALS:,} more clauses are not Datalog.")
    return "\n".join([*lines, "Nothing was written. With --skip-bad the rest of the file loads."])


def _drop_dependent_rules(
    statements: Statements, refusals: list[Refusal], lines: list[str]
) -> list[Refusal]:
    """Half a definition would give wrong answers, so it goes whole, with all that rests on it."""
    defined = {shape.name for shape in statements.relations}
    defined |= {rule.head.name for rule in statements.rules}
    broken = {name for line, _ in refusals for name in _CLAUSE_START.findall(lines[line - 1])}
    broken |= _PROLOG_LIBRARY - defined
    dropped: list[Refusal] = []
    while True:
        kept = []
        for rule in statements.rules:
            names = [atom.name for atom, _ in atoms_in((*rule.body, rule.head))]
            if cause := next((name for name in names if name in broken), None):
                broken.add(rule.head.name)
                dropped.append(Refusal(rule.origin.line, _why_dropped(cause, rule)))
            else:
                kept.append(rule)
        if len(kept) == len(statements.rules):
            return dropped
        statements.rules = kept


def _why_dropped(cause: str, rule: Rule) -> str:
    if cause == rule.head.name:
        return f"another clause of {cause} is refused, and half a definition would mislead."
    return f"the rule uses {cause}, which only Prolog can run."


def _made(rule: Rule) -> Iterable[Entity]:
    """The entities that the rule can put into a derived fact, and that must so exist."""
    return (term for term in (*rule.head.args, *_assigned(rule.body)) if isinstance(term, Entity))


def _assigned(body: Body) -> Iterator[Term]:
    for literal in body:
        match literal:
            case Compare("="):
                yield from terms_in(literal)
            case Not() | Aggregate():
                yield from _assigned(literal.body)
            case Or(branches):
                for branch in branches:
                    yield from _assigned(branch)
