"""Neo4j's values as plain Python ones."""

from typing import Any

from neo4j.time import Date, DateTime, Time


def plain(value: Any) -> Any:
    """Dates and times become Python's. Points and durations stay, as they are hashable tuples."""
    if isinstance(value, Date | DateTime | Time):
        return value.to_native()
    return bytes(value) if isinstance(value, bytearray) else value


def distinct_key(row: tuple[Any, ...]) -> tuple[Any, ...]:
    """A key for sets in which true is not 1, as in Cypher."""
    return tuple([(bool, value) if isinstance(value, bool) else value for value in row])
