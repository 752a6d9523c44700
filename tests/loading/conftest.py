"""Small files, and what the loaders make of them."""

import gzip
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from kgcluster.loaders.options import Options
from kgcluster.loaders.reading import read_paths
from kgcluster.logic.directory import Directory
from kgcluster.logic.lookup import Lookup
from kgcluster.logic.resolution import Resolver
from kgcluster.logic.statements import EXISTS, NODE, Statements
from kgcluster.logic.terms import local_name

Write = Callable[..., Path]


@pytest.fixture
def write(tmp_path: Path) -> Write:
    def written(name: str, content: str | bytes) -> Path:
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        data = textwrap.dedent(content).encode() if isinstance(content, str) else content
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return path

    return written


@pytest.fixture
def read(write: Write) -> Callable[..., Statements]:
    def statements(name: str, content: str | bytes, **options: Any) -> Statements:
        (only,) = read_paths([write(name, content)], Options(**options)).sources.values()
        return only

    return statements


@pytest.fixture
def facts(read: Callable[..., Statements]) -> Callable[..., set[tuple[Any, ...]]]:
    """The facts of the last file, with its names resolved against those of `beside`."""

    def resolved(
        name: str, content: str | bytes, beside: tuple[Statements, ...] = (), **options: Any
    ) -> set[tuple[Any, ...]]:
        statements = read(name, content, **options)
        directory = Directory(source.declared for source in (*beside, statements))
        relations = (
            Resolver(Lookup(directory, lambda names: {}, True)).resolve(statements).relations
        )
        return {
            (
                local_name(shape.name),
                *(
                    local_name(e) if k == NODE else e
                    for k, e in zip(shape.kinds, row, strict=False)
                ),
                *row[len(shape.kinds) :],
            )
            for shape, columns in relations.items()
            if shape != EXISTS
            for row in (zip(*columns, strict=True) if columns else [()])
        }

    return resolved
