"""How large an input may be. Each limit lies well above real use."""

from kgcluster.errors import LimitError
from kgcluster.logic.statements import NODE, Statements, id_columns

FILE_BYTES = 8 << 30
GZIP_RATIO = 200
GZIP_ALLOWANCE = 32 << 20  # below this size any ratio will do
LINE_BYTES = 64 << 20
NESTING = 200
XML_ENTITY_CHARACTERS = 10_000
ID_BYTES = 4_000  # Neo4j's index refuses about twice this
VALUE_CHARACTERS = 2_000_000
COLUMNS = 60_000
PREDICATES = 60_000  # a store holds 65,536 relationship types


def too_deep(source: str) -> LimitError:
    return LimitError(f"{source}: it nests deeper than the limit of {NESTING} levels.")


def check(statements: Statements) -> None:
    """Refuse what the graph could not hold, before anything is written."""

    def refuse(what: str, limit: int) -> LimitError:
        return LimitError(f"{statements.name}: {what}; the limit is {limit:,}.")

    properties_and_links = sum(shape.kinds != (NODE,) for shape in statements.relations)
    if properties_and_links > PREDICATES:
        raise refuse(f"it has {properties_and_links:,} distinct predicates", PREDICATES)
    for ids in id_columns(statements.declared, statements.relations):
        for id in ids if max(map(len, ids), default=0) > ID_BYTES // 4 else ():
            if len(id.encode()) > ID_BYTES:
                raise refuse(f"the id {id[:40]}... has {len(id.encode()):,} bytes", ID_BYTES)
    for shape, columns in statements.relations.items():
        for position, column in enumerate(columns):
            if position not in shape.node_positions and isinstance(column[0], str):
                longest = max(map(len, column))
                if longest > VALUE_CHARACTERS:
                    what = f"a value of {shape.predicate} has {longest:,} characters"
                    raise refuse(what, VALUE_CHARACTERS)
