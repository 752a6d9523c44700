"""RDF literals as values that Neo4j can hold. What fits no Neo4j type keeps its text and type."""

import datetime
import re
from collections.abc import Callable

from kgcluster.logic.statements import TEXT, Plain, plain
from kgcluster.logic.terms import Value
from kgcluster.logic.vocabulary import XSD

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_INTEGER = re.compile(r"[+-]?[0-9]+")
_REAL = re.compile(r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|INF)|NaN")
_DATE = re.compile(r"-?[0-9]{4,}-[0-9]{2}-[0-9]{2}")
_FLOAT_DIGITS = 17


class IllTypedError(ValueError):
    """The text is not one that its datatype allows."""


def _checked(pattern: re.Pattern[str], text: str) -> str:
    if not pattern.match(text) or (pattern is not _DATE and not pattern.fullmatch(text)):
        raise IllTypedError(text)
    return text


def _boolean(text: str) -> bool:
    if text not in _BOOLEANS:
        raise IllTypedError(text)
    return _BOOLEANS[text]


def _decimal(text: str) -> float | str:
    digits = re.sub(r"\D", "", _checked(_REAL, text)).strip("0")
    return float(text) if len(digits) <= _FLOAT_DIGITS else text


_INTEGER_TYPES = (
    "integer long int short byte nonNegativeInteger positiveInteger nonPositiveInteger "
    "negativeInteger unsignedLong unsignedInt unsignedShort unsignedByte"
)
_READERS: dict[str, Callable[[str], Value]] = {
    **{XSD + name: lambda text: int(_checked(_INTEGER, text)) for name in _INTEGER_TYPES.split()},
    XSD + "boolean": _boolean,
    XSD + "decimal": _decimal,
    XSD + "double": lambda text: float(_checked(_REAL, text)),
    XSD + "float": lambda text: float(_checked(_REAL, text)),
    XSD + "date": lambda text: datetime.date.fromisoformat(_checked(_DATE, text)),
    XSD + "dateTime": lambda text: datetime.datetime.fromisoformat(_checked(_DATE, text)),
    XSD + "dateTimeStamp": lambda text: datetime.datetime.fromisoformat(_checked(_DATE, text)),
    XSD + "time": datetime.time.fromisoformat,
}
_STRING = XSD + "string"


def literal(text: str, datatype: str | None, language: str | None) -> tuple[str, Plain]:
    """The kind and value of a literal. Raises IllTypedError if the text breaks its datatype."""
    if language:
        return "@" + language.lower(), text
    if datatype is None or datatype == _STRING:
        return TEXT, text
    if datatype not in _READERS:
        return datatype, text
    try:
        kind, value = plain(_READERS[datatype](text.strip()))
    except IllTypedError:
        raise
    except ValueError:  # valid in XSD but not in Neo4j or Python, such as a date before year 1
        return datatype, text
    return (datatype, text) if kind == TEXT else (kind, value)
