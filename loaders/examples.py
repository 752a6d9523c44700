"""Files that list entities: plain lists of names, and the example files of ILP systems."""

import re
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from kgcluster.errors import InputError, RuleError
from kgcluster.loaders.files import File
from kgcluster.loaders.formats import format_of
from kgcluster.logic.meaning import Compound, Fact
from kgcluster.logic.parser import Directive, parse_clauses
from kgcluster.logic.terms import Entity

POSITIVE, NEGATIVE = "pos", "neg"
WRAPPERS = (POSITIVE, NEGATIVE, "example")
_NEGATIVE_NAME = re.compile(r"(?:^|[\W_])neg(?:s|atives?)?(?:$|[\W_\d])", re.IGNORECASE)
_DIRECTIVES = re.compile(
    r"(?:mode[hb]?|set|set_\w+|determination|dynamic|discontiguous|multifile|consult|include|"
    r"ensure_loaded|use_module|module|style_check|table|op|initialization|hierarchy|write|"
    r"writeln|read_all|aleph\w*|sat|lazy_evaluate|symmetric|commutative|positive_only)\b"
)
_HEADERS = ("id", "name", "entity", "gene", "symbol", "orf", "iri", "uri", "key")


class Listed(NamedTuple):
    """The names in a file, in order and each once."""

    names: list[str]
    """All that the file lists, except those that it marks as negative."""
    marked_negative: list[str]
    """Those written as `neg(active(d1)).` or `:- active(d1).`"""
    predicates: set[str]
    """What the examples are examples of, such as `active`; a learner must not use it."""


def read_entities(path: str | PathLike[str], encoding: str | None = None) -> Listed:
    """The entities of an example file, or of a list with a name at the start of each line."""
    file = File(Path(path), encoding)
    if format_of(file) != "datalog":
        return Listed(_first_cells(file), [], set())
    found: dict[str, dict[str, None]] = {POSITIVE: {}, NEGATIVE: {}}
    predicates = set()
    for clause in parse_clauses(file.text(), file.name):
        if not isinstance(clause, Fact | Directive):
            continue
        sign, fact = example_in(clause) or (POSITIVE, clause)
        if not isinstance(fact, Fact):
            continue
        if len(fact.args) > 1:
            raise InputError(
                f"{file.name}:{clause.line}: {fact.name} has {len(fact.args)} arguments, but an "
                "example must be about one entity, as in active(d1)."
            )
        predicates |= {fact.name} - {POSITIVE, NEGATIVE} if fact.args else set()
        entity = fact.args[0] if fact.args else fact.name
        sign = NEGATIVE if fact.name == NEGATIVE and fact.args else sign
        found[sign][entity.id if isinstance(entity, Entity) else str(entity)] = None
    return Listed(list(found[POSITIVE]), list(found[NEGATIVE]), predicates)


def holds_negatives(file: File) -> bool:
    """In `train.n` or `test_neg.txt`, only the name tells that the facts are false."""
    return file.suffix in (".n", ".neg") or _NEGATIVE_NAME.search(file.stem) is not None


def example_in(clause: Fact | Directive) -> tuple[str, Fact] | None:
    """The sign and fact of `pos(F).`, `neg(F).`, `example(F, 1).` or the headless `:- F.`"""
    if isinstance(clause, Directive):
        fact = None if _DIRECTIVES.match(clause.text) else _fact(clause.text)
        return (NEGATIVE, fact) if fact and fact.args else None
    if not clause.args or not isinstance(clause.args[0], Compound):
        return None
    if clause.name in (POSITIVE, NEGATIVE) and len(clause.args) == 1:
        sign = clause.name
    elif clause.name == "example" and len(clause.args) > 1:
        sign = POSITIVE if clause.args[1] in (1, Entity(POSITIVE)) else NEGATIVE
    else:
        return None
    fact = _fact(clause.args[0])
    return (sign, fact) if fact else None


def _fact(text: str) -> Fact | None:
    try:
        clause = next(parse_clauses(f"{text}.", ""), None)
    except RuleError:
        return None
    return clause if isinstance(clause, Fact) else None


def _first_cells(file: File) -> list[str]:
    """A name may hold spaces; in a .csv or .tsv it ends at the delimiter. `#` starts a comment."""
    lines = [line.strip() for line in file.text().split("\n")]
    end = r"\t,;" if file.suffix == ".csv" else r"\t"
    cell = re.compile(rf'"((?:[^"]|"")*)"|([^{end}]*)')
    found = (cell.match(line) for line in lines if not line.startswith("#"))
    names = [(match[2] or (match[1] or "").replace('""', '"')).strip() for match in found if match]
    names = [name for name in names if name]
    return list(dict.fromkeys(names[1:] if names and names[0].lower() in _HEADERS else names))
