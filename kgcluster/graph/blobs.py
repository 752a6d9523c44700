"""Large payloads, compressed and cut into `KgBlob` nodes so that no transaction grows with them.

A blob is found by its owner, such as "source:3", and its name. Writing one takes several
transactions, so an owner marks itself finished only afterwards.
"""

import io
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgcluster import cypher
from kgcluster.errors import GraphStateError
from kgcluster.graph.connection import Connection

_CHUNK_BYTES = 2 << 20


def write_blob(connection: Connection, owner: str, name: str, data: bytes) -> None:
    """Store the bytes. To replace a blob, delete it first."""
    packed = zlib.compress(data, level=1)
    starts = range(0, len(packed), _CHUNK_BYTES)
    for part, start in enumerate(starts):
        connection.write(
            cypher.query("blobs/write"),
            owner=owner,
            name=name,
            part=part,
            parts=len(starts),
            data=packed[start : start + _CHUNK_BYTES],
        )


def read_blob(connection: Connection, owner: str, name: str) -> bytes:
    chunks: list[bytes] = []
    parts = 1
    while len(chunks) < parts:
        found = connection.read(
            cypher.query("blobs/read"), owner=owner, name=name, part=len(chunks)
        )
        if not found:
            raise GraphStateError(
                f"Stored data ({name}) is missing from the graph. Another command may just have "
                "removed or replaced it: repeat this one."
            )
        parts = found[0]["parts"]
        chunks.append(found[0]["data"])
    return zlib.decompress(b"".join(chunks))


def delete_blobs(connection: Connection, owner: str, name: str | None = None) -> None:
    """Delete the owner's blob of this name, or all of them."""
    while connection.write(cypher.query("blobs/delete"), owner=owner, name=name)[0]["deleted"]:
        pass


def pack_arrays(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """Named arrays as bytes. Arrays of objects are refused, since they would need a pickle."""
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack_arrays(data: bytes) -> dict[str, NDArray[Any]]:
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        return dict(archive)
