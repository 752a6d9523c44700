"""The parts of a concept that English gives by name: values, ranges, entities and lists of them."""

import datetime
import re

from kgcluster.logic.concepts import AllOf, AnyOf, Concept, Equals, Is, Lacks, Range, Some, Under
from kgcluster.logic.terms import Value
from kgcluster.logic.words import is_participle

_LONGEST_VALUE = 60


def value_text(value: Value) -> str:
    match value:
        case bool():
            return "true" if value else "false"
        case float():
            return repr(value).removesuffix(".0")
        case datetime.datetime():
            return value.isoformat(" ").removesuffix("+00:00").removesuffix(" 00:00:00")
        case str() if not value.strip():
            return f'"{value}"'
    text = str(value)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"


def range_text(name: str, filler: Range) -> str:
    bounds = [bound for bound in (filler.low, filler.high) if bound is not None]
    years = is_participle(name) and all(isinstance(b, int) and 1000 < b < 2200 for b in bounds)
    if len(bounds) == 2 and not years and isinstance(bounds[0], int | float):
        return f"{value_text(bounds[0])} ≤ {name} < {value_text(bounds[1])}"
    return f"{name} {bounds_text(filler, years)}"


def bounds_text(bounded: Concept, years: bool = False) -> str:
    assert isinstance(bounded, Range)
    dated = years or isinstance(bounded.low or bounded.high, datetime.date | datetime.time)
    signs = ("from", "before") if dated else ("≥", "<")
    pairs = zip(signs, (bounded.low, bounded.high), strict=True)
    texts = [f"{sign} {value_text(bound)}" for sign, bound in pairs if bound is not None]
    if dated and bounded.high is None:
        return texts[0].replace("from", "in" if years else "is", 1) + " or later"
    return (" to " if dated else " and ").join(texts)


def names_text(filler: Concept) -> str:
    """The filler as names, if it is no more than that: "red or green"."""
    match filler:
        case Is(_, title) | Under(_, title):
            return _set_off(title)
        case Equals(value):
            return _set_off(value_text(value))
        case AnyOf(parts) if all(names := [names_text(part) for part in parts]):
            return f"{', '.join(names[:-1])} or {names[-1]}"
    return ""


def objects_text(concept: Concept) -> str:
    match concept:
        case Some(_, (filler,), 1):
            return names_text(filler)
        case AnyOf(parts) if all(texts := [objects_text(part) for part in parts]):
            return ", or ".join(texts)
        case AllOf(parts):
            had = [(objects_text(part), part) for part in parts if not isinstance(part, Lacks)]
            lacked = [objects_text(part.concept) for part in parts if isinstance(part, Lacks)]
            if had and all(text for text, _ in had) and all(lacked):
                texts = [f"({text})" if " or " in text else text for text, _ in had]
                return " but not ".join(filter(None, [" and ".join(texts), " or ".join(lacked)]))
    return ""


def _set_off(name: str) -> str:
    """Quotes a name that could be read as several."""
    return f'"{name}"' if re.search(r", | (and|or|but) ", name) else name
