"""Datalog, and Prolog as ILP systems write it: directives, examples and background theories."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from kgcluster.errors import RuleError
from kgcluster.loaders.examples import NEGATIVE, WRAPPERS, example_in, holds_negatives
from kgcluster.loaders.files import File
from kgcluster.loaders.options import Options
from kgcluster.logic.meaning import Fact
from kgcluster.logic.parser import Directive, Refusal, parse_clauses
from kgcluster.logic.statements import EXISTS, NODE, Shape, Statements, plain
from kgcluster.logic.terms import (
    Aggregate,
    Body,
    Compare,
    Constant,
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
_PENDING_ROWS = 10_000


def read(file: File, format: str, options: Options) -> Statements:
    negative = holds_negatives(file)
    return read_text(file.text(), file.name, options.skip_bad or file.suffix == ".b", negative)


def read_text(text: str, name: str, skip_bad: bool, negative: bool = False) -> Statements:
    """A clause that is not Datalog stops the load, unless `skip_bad` or this is an ILP theory."""
    statements = Statements(name, "datalog")
    pending: defaultdict[tuple[str, int], list[tuple[Constant, ...]]] = defaultdict(list)
    refusals: list[Refusal] = []
    for clause in parse_clauses(text, name):
        if type(clause) is Fact and clause.name not in WRAPPERS and not negative:
            rows = pending[clause.name, len(clause.args)]
            rows.append(clause.args)
            if len(rows) > _PENDING_ROWS:
                _add(clause.name, rows, statements)
        elif isinstance(clause, Rule):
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
            fact = example[1] if example else clause
            pending[fact.name, len(fact.args)].append(fact.args)
    for (predicate, _), rows in pending.items():
        _add(predicate, rows, statements)
    if refusals and not skip_bad:
        raise RuleError(_refusal_text(name, refusals))
    if skip_bad:
        refusals += _drop_dependent_rules(statements, refusals, text.split("\n"))
    statements.refused = sorted(refusals)
    statements.extend(EXISTS, [entity.id for rule in statements.rules for entity in _made(rule)])
    statements.declared.ids = [id for id in statements.mentioned() if is_iri(id)]
    return statements


def _add(name: str, rows: list[tuple[Constant, ...]], statements: Statements) -> None:
    """Move the facts into the statements: by column, if each column is of one kind."""
    columns = [
        [(NODE, arg.id) if isinstance(arg, Entity) else plain(arg) for arg in column]
        for column in zip(*rows, strict=True)
    ]
    if columns and all(len({kind for kind, _ in column}) == 1 for column in columns):
        shape = Shape(name, tuple(column[0][0] for column in columns))
        statements.extend(shape, *([entry for _, entry in column] for column in columns))
    else:
        for index in range(len(rows)):
            kinds = tuple(column[index][0] for column in columns)
            statements.add(Shape(name, kinds), *(column[index][1] for column in columns))
    rows.clear()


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
