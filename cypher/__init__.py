"""Every hand-written query, one per file, and the quoting that generated queries use."""

import datetime
import math
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

MOST_ALTERNATIVES = 200
"""A longer `A|B|...` is slow to plan, and a far longer one overflows the server's stack."""

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SLOT = re.compile(r"<<(\w+)>>")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def query(path: str, /, **slots: str) -> str:
    """The query in `cypher/<path>.cypher`, with each `<<slot>>` filled by already quoted Cypher."""
    return _SLOT.sub(lambda slot: slots[slot[1]], _text(path))


@cache
def _text(path: str) -> str:
    lines = files(__name__).joinpath(f"{path}.cypher").read_text(encoding="utf-8").splitlines()
    return "\n".join(line for line in lines if not line.lstrip().startswith("//"))


def name(text: str) -> str:
    """A label, relationship type or property key, safe to put in a query."""
    if _PLAIN_NAME.fullmatch(text):
        return text
    # Neo4j decodes \u0060 to a backtick before it parses, so a backslash travels as \u005C.
    return "`" + _printable(text.replace("\\", "\\u005C").replace("`", "``")) + "`"


def any_of(names: Iterable[str]) -> str:
    """Labels or relationship types as one alternative: `A|B`."""
    return "|".join(map(name, sorted(set(names))))


def literal(value: object) -> str:
    """A value as Cypher text, for queries that must stand alone. Others use parameters."""
    match value:
        case bool():
            return "true" if value else "false"
        case float() if not math.isfinite(value):
            return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
        case int() | float():
            return repr(value).replace("e+", "e")
        case str():
            return "'" + _printable(value.replace("\\", "\\\\").replace("'", "\\'")) + "'"
        case datetime.datetime() | datetime.time():
            kind = "datetime" if isinstance(value, datetime.datetime) else "time"
            return f"{'' if value.tzinfo else 'local'}{kind}('{value.isoformat()}')"
        case datetime.date():
            return f"date('{value.isoformat()}')"
        case list() | tuple():
            return "[" + ", ".join(map(literal, value)) + "]"
    raise TypeError(f"no Cypher literal for {type(value).__name__}")


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda char: f"\\u{ord(char[0]):04X}", text)
