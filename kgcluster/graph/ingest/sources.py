"""The `KgSource` records, and what each source keeps so that its names can be resolved again."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePath

from kgcluster import cypher
from kgcluster.errors import UnknownNameError, did_you_mean
from kgcluster.graph.blobs import delete_blobs, read_blob, write_blob
from kgcluster.graph.connection import Connection
from kgcluster.logic.statements import Declared, Statements


@dataclass
class Source:
    """Unfinished with a digest, it can be rewritten from the graph; without, only from its file."""

    id: int
    name: str
    location: str
    format: str
    finished: bool = False
    digest: str = ""
    resolution: str = ""  # the digest of how its loose names were resolved, if it has any
    declares: bool = False
    rules: list[str] = field(default_factory=list)
    rule_lines: list[int] = field(default_factory=list)
    hierarchies: list[str] = field(default_factory=list)

    @property
    def _owner(self) -> str:
        return f"source:{self.id}"

    def store(self, connection: Connection, statements: Statements) -> None:
        if self.declares or self.resolution:
            write_blob(connection, self._owner, "declared", statements.declared.to_bytes())
        if self.resolution:
            write_blob(connection, self._owner, "facts", statements.facts_to_bytes())

    def discard_stored(self, connection: Connection) -> None:
        delete_blobs(connection, self._owner)

    def declared(self, connection: Connection) -> Declared:
        return Declared.from_bytes(read_blob(connection, self._owner, "declared"))

    def statements(self, connection: Connection) -> Statements:
        facts = read_blob(connection, self._owner, "facts")
        return Statements.from_bytes(self.name, facts, self.declared(connection))


def read_sources(connection: Connection) -> list[Source]:
    records = connection.read(cypher.query("ingest/sources"))
    fields = Source.__dataclass_fields__
    return [Source(**{key: record["source"][key] for key in fields}) for record in records]


def save_sources(
    connection: Connection, sources: Collection[Source], removed: Collection[Source] = ()
) -> None:
    """In one transaction, so that the sources of a command are finished together."""
    connection.write(
        cypher.query("ingest/save_sources"),
        sources=[asdict(source) for source in sources],
        removed=[source.id for source in removed],
    )


def short_name(location: str, others: Collection[str]) -> str:
    """A file's name, with as many folders as tell it from the others."""
    path = PurePath(location)
    if not path.is_absolute():
        return location
    for length in range(1, len(path.parts)):
        tail = path.parts[-length:]
        rivals = (other for other in others if other != location and other.endswith(path.name))
        if all(PurePath(other).parts[-length:] != tail for other in rivals):
            return "/".join(tail)
    return location


def find_sources(given: str, sources: Collection[Source]) -> list[Source]:
    """By path, by a folder above it, by name, or by the end of its path."""
    path = Path(given).expanduser().resolve()
    tail = PurePath(given).parts
    exact = [source for source in sources if source.location in (given, str(path))]
    inside = [source for source in sources if given and path in Path(source.location).parents]
    named = [s for s in sources if tail and PurePath(s.location).parts[-len(tail) :] == tail]
    if exact or inside or len(named) == 1:
        return exact or inside or named
    if named:
        listed = " or ".join(source.location for source in named)
        raise UnknownNameError(f"{given} could be {listed}. Give more of the path.")
    names = [source.name for source in sources]
    raise UnknownNameError(
        f"No loaded source is called {given}.{did_you_mean(given, names)} "
        "`kgcluster schema` lists the sources."
    )
