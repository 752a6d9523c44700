import random

import numpy as np
import pytest

from kgcluster.errors import GraphStateError
from kgcluster.graph.blobs import delete_blobs, pack_arrays, read_blob, unpack_arrays, write_blob
from kgcluster.graph.connection import Connection


def test_blobs_of_any_size_come_back_and_go_by_owner(connection: Connection) -> None:
    large = random.Random(0).randbytes(5 << 20)
    write_blob(connection, "a", "large", large)
    write_blob(connection, "a", "empty", b"")
    write_blob(connection, "b", "large", b"another owner's")

    assert read_blob(connection, "a", "large") == large
    assert read_blob(connection, "a", "empty") == b""
    connection.write("MATCH (chunk:KgBlob {owner: 'a', part: 2}) DELETE chunk")
    with pytest.raises(GraphStateError, match="missing"):
        read_blob(connection, "a", "large")
    delete_blobs(connection, "a")
    assert connection.read("MATCH (chunk:KgBlob) RETURN collect(chunk.owner)")[0][0] == ["b"]


def test_arrays_are_never_pickled() -> None:
    assert unpack_arrays(pack_arrays({"a": np.arange(3)}))["a"].tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match="pickle"):
        pack_arrays({"a": np.array([{}], dtype=object)})
