"""The whole job on a generated graph with planted groups.

GDS projects the graph, runs FastRP and k-means, and writes a property, on the same server.
"""

import resource
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from measuring import Row, Settings, UnavailableError, fresh_graph, profiled, seconds, timed, versus
from numpy.typing import NDArray
from platformdirs import user_cache_path

from kgcluster import KnowledgeGraph
from kgcluster.results.runs import Run
from kgcluster.server import ServerOptions

GROUPS = 32
TAGS_PER_GROUP = 60
ON_TOPIC = 0.5
HEAP = "4g"
WARM_TURNS = 5
GDS_VERSION = "2.13.9"
GDS_ARTIFACTS = ("proc", "proc-sysinfo", "opengds-extension", "open-write-services")
GDS_STEPS = (
    "CALL gds.graph.project('g', ['Item', 'Tag'], {TAGGED: {orientation: 'UNDIRECTED'}})",
    "CALL gds.fastRP.mutate('g', {embeddingDimension: 128, mutateProperty: 'e', randomSeed: 0})",
    "CALL gds.kmeans.write('g', {nodeLabels: ['Item'], nodeProperty: 'e', k: $k,"
    " writeProperty: 'community'})",
)
GDS_RESULT = "MATCH (i:Item) WITH i, i.community AS c REMOVE i.community RETURN i.id, c"


def planted(entities: int, links: int, seed: int) -> tuple[NDArray[Any], list[list[int]]]:
    """Each entity's group, and its tags: half from those of its group, and half from all."""
    rng = np.random.default_rng(seed)
    group, shape = rng.integers(GROUPS, size=entities), (entities, 2 * links)
    own = group[:, None] * TAGS_PER_GROUP + rng.integers(TAGS_PER_GROUP, size=shape)
    drawn = np.where(
        rng.random(shape) < ON_TOPIC, own, rng.integers(GROUPS * TAGS_PER_GROUP, size=shape)
    )
    return group, [[*dict.fromkeys(row.tolist())][:links] for row in drawn]


def clusters_of(run: Run) -> dict[str, str]:
    return {row["entity"]: row["cluster"] for row in run.records()}


def nmi(truth: NDArray[Any], found: dict[str, Any]) -> float:
    from sklearn.metrics import normalized_mutual_info_score

    rows = [int(entity.removeprefix("item")) for entity in found]
    return float(normalized_mutual_info_score(truth[rows], list(found.values())))


def gds_jars() -> list[Path]:
    folder = user_cache_path("kgcluster", False) / f"benchmark-gds-{GDS_VERSION}"
    if not (folder / "jars").is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        needs = "".join(
            f"<dependency><groupId>org.neo4j.gds</groupId><artifactId>{artifact}</artifactId>"
            f"<version>{GDS_VERSION}</version></dependency>"
            for artifact in GDS_ARTIFACTS
        )
        (folder / "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>b</groupId><version>1</version>"
            f"<artifactId>b</artifactId><dependencies>{needs}</dependencies></project>"
        )
        fetch = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=new"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", *fetch], cwd=folder, check=True)
        (folder / "new").rename(folder / "jars")
    return sorted((folder / "jars").glob("*.jar"))


def write_graph(graph: KnowledgeGraph, tags: list[list[int]]) -> None:
    """As a user's own graph, so that both tools start from the same thing."""
    write = graph.connection.write
    (nodes,) = write(
        "UNWIND range(0, $tags - 1) AS n CREATE (t:Tag {id: 'tag' + n}) RETURN collect(id(t))",
        tags=GROUPS * TAGS_PER_GROUP,
    )[0]
    for start in range(0, len(tags), 2000):
        write(
            "UNWIND range(0, size($rows) - 1) AS n CREATE (i:Item {id: 'item' + ($start + n)}) "
            "WITH i, n UNWIND $rows[n] AS tag MATCH (t) WHERE id(t) = tag "
            "CREATE (i)-[:TAGGED]->(t)",
            start=start,
            rows=[[nodes[tag] for tag in row] for row in tags[start : start + 2000]],
        )


def beside_gds(settings: Settings) -> Iterator[Row]:
    """The tools take turns. The first turn of each warms the server, and the median counts."""
    if settings.java is None or shutil.which("mvn") is None:
        raise UnavailableError("Java 17 and Maven")
    truth, tags = planted(100_000, 30, settings.seed)
    unrestricted = {"dbms.security.procedures.unrestricted": "gds.*"}
    with fresh_graph(ServerOptions(None, HEAP, gds_jars(), unrestricted, settings.java)) as graph:
        write_graph(graph, tags)
        del tags  # or Python's garbage collector would visit them on our time
        write, ours, theirs = graph.connection.write_in_parts, [], []
        for _ in range(1 + WARM_TURNS):
            took, _ = timed(lambda: [write(step, k=GROUPS) for step in GDS_STEPS])
            theirs.append((took, nmi(truth, dict(map(tuple, write(GDS_RESULT))))))
            write("CALL gds.graph.drop('g') YIELD graphName RETURN graphName")
            with profiled():
                took, run = timed(lambda: graph.cluster("Item", k=GROUPS))
            ours.append((took, nmi(truth, clusters_of(run))))
            graph.drop(run.name)
    (took, score), (their_took, their_score) = (np.median(t[1:], axis=0) for t in (ours, theirs))
    job = "stored graph to stored clusters: 100,000 entities, 3 million links, k = 32"
    scores = f" with labels, NMI {score:.2f}", f", NMI {their_score:.2f}"
    yield versus(job, took, "GDS", their_took, *scores)


def write_file(path: Path, entities: int, seed: int) -> NDArray[Any]:
    """Ten facts an entity: its class, and nine links."""
    truth, tags = planted(entities, 9, seed)
    with path.open("w") as file:
        for item, row in enumerate(tags):
            file.write(f"item(item{item}).\n")
            file.writelines(f"tagged(item{item}, tag{tag}).\n" for tag in row)
    return truth


def from_a_file(store: Path, path: Path, truth: NDArray[Any]) -> tuple[float, str]:
    with KnowledgeGraph(store=store) as graph, profiled():
        loading, _ = timed(lambda: graph.load(path))
        clustering, run = timed(lambda: graph.cluster("item", k=GROUPS))
    unit = 2**30 if sys.platform == "darwin" else 2**20
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
    score = nmi(truth, clusters_of(run))
    return loading + clustering, (
        f"{seconds(loading)} + {seconds(clustering)}, NMI {score:.2f}, {peak:.1f} GB in Python"
    )


def scaling(settings: Settings) -> Iterator[Row]:
    before = None
    for size in (100_000, 1_000_000):
        # A new process for each step, so that the peak is the job's. A spawned one inherits ours.
        with (
            fresh_graph(ServerOptions(heap=HEAP)) as graph,
            ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as apart,
        ):
            path = graph.store.path.parent / "items.dl"
            truth = apart.submit(write_file, path, size, settings.seed).result()
            took, figures = apart.submit(from_a_file, graph.store.path, path, truth).result()
        ratio = "" if before is None else f"{took / before:.1f} times as long as a tenth"
        yield Row(f"`load` + `cluster`: {size:,} entities, {10 * size:,} facts", figures, "", ratio)
        before = took
