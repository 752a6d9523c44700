"""The whole job on a generated graph with planted groups.

    python benchmarks/pipeline.py gds [--entities 100000] [--java /path/to/java17]
    python benchmarks/pipeline.py scaling [--entities 1000000]

`gds` times a stored graph to stored clusters, warm, beside Neo4j GDS (project, FastRP, k-means,
write) on the same server. It needs Java 17 and Maven. It also times `why` and `similar`.
`scaling` times load, cluster, label and write from a file, and a tenth of it, on fresh servers.
"""

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray
from platformdirs import user_cache_path

from kgcluster import KnowledgeGraph, progress
from kgcluster.server import LocalStore, ServerOptions

GROUPS = 32
TAGS_PER_GROUP = 60
ON_TOPIC = 0.5
GDS_VERSION = "2.13.9"
GDS_ARTIFACTS = ("proc", "proc-sysinfo", "opengds-extension", "open-write-services")
GDS_STEPS = (
    "CALL gds.graph.project('g', ['Item', 'Tag'], {TAGGED: {orientation: 'UNDIRECTED'}})",
    "CALL gds.fastRP.mutate('g', {embeddingDimension: 128, mutateProperty: 'e', randomSeed: 0})",
    "CALL gds.kmeans.write('g', {nodeLabels: ['Item'], nodeProperty: 'e', k: $k,"
    " writeProperty: 'community'})",
)


def planted(entities: int, links: int, seed: int) -> tuple[NDArray[Any], list[list[int]]]:
    """Each entity's group, and its tags: half from those of its group, and half from all."""
    rng = np.random.default_rng(seed)
    group, shape = rng.integers(GROUPS, size=entities), (entities, 2 * links)
    own = group[:, None] * TAGS_PER_GROUP + rng.integers(TAGS_PER_GROUP, size=shape)
    drawn = np.where(
        rng.random(shape) < ON_TOPIC, own, rng.integers(GROUPS * TAGS_PER_GROUP, size=shape)
    )
    return group, [[*dict.fromkeys(row.tolist())][:links] for row in drawn]


def nmi(truth: NDArray[Any], found: dict[str, Any]) -> float:
    from sklearn.metrics import normalized_mutual_info_score

    rows = [int(entity.removeprefix("item")) for entity in found]
    return float(normalized_mutual_info_score(truth[rows], list(found.values())))


def seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


@contextmanager
def profiled() -> Iterator[dict[str, float]]:
    """Seconds by the name of each piece of work that is announced inside the block."""
    spent: dict[str, float] = {}

    @contextmanager
    def display(description: str, total: int | None) -> Iterator[progress.Advance]:
        start = time.perf_counter()
        yield lambda steps: None
        spent[description] = spent.get(description, 0) + time.perf_counter() - start

    token = progress.display.set(display)
    yield spent
    progress.display.reset(token)


def profile_text(spent: dict[str, float]) -> str:
    return "    " + ", ".join(f"{name.lower()} {took:.2f}" for name, took in spent.items())


@contextmanager
def fresh_store(options: ServerOptions) -> Iterator[LocalStore]:
    with tempfile.TemporaryDirectory() as folder:
        store = LocalStore(Path(folder, "store"), options)
        try:
            store.start()
            yield store
        finally:
            store.stop()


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


def beside_gds(arguments: argparse.Namespace) -> None:
    truth, tags = planted(arguments.entities or 100_000, 30, arguments.seed)
    unrestricted = {"dbms.security.procedures.unrestricted": "gds.*"}
    options = ServerOptions(None, arguments.heap, gds_jars(), unrestricted, arguments.java)
    with fresh_store(options) as store, KnowledgeGraph(store=store) as graph:
        write_graph(graph, tags)
        print(f"{len(tags):,} entities, {sum(map(len, tags)):,} links, k = {GROUPS}")
        write = graph.connection.run_once
        ours, theirs = [], []
        server = psutil.Process(store.status().pid)

        def with_cpu(work: Callable[[], Any]) -> tuple[float, float, Any]:
            """Seconds, the CPU seconds of client and server together, and the result."""
            before = time.process_time() + sum(server.cpu_times()[:2])
            took, result = seconds(work)
            return took, time.process_time() + sum(server.cpu_times()[:2]) - before, result

        for _ in range(1 + arguments.repeats):
            took, cpu, _ = with_cpu(lambda: [write(step, k=GROUPS) for step in GDS_STEPS])
            found = write(
                "MATCH (i:Item) WITH i, i.community AS c REMOVE i.community RETURN i.id, c"
            )
            theirs.append((took, cpu, nmi(truth, {item: community for item, community in found})))  # noqa: C416
            write("CALL gds.graph.drop('g') YIELD graphName RETURN graphName")
            for earlier in graph.runs():
                graph.drop(earlier.name)
            with profiled() as spent:
                took, cpu, run = with_cpu(lambda: graph.cluster("Item", k=GROUPS))
            ours.append(
                (took, cpu, nmi(truth, {row["entity"]: row["cluster"] for row in run.records()}))
            )
        for tool, results in ("GDS", theirs), ("kgcluster", ours):
            took, cpu, score = np.median(results[1:], axis=0)
            print(f"{tool:<10}{took:6.2f} s  CPU {cpu:6.2f} s  NMI {score:.3f}", end="")
            print(f"  (first, cold: {results[0][0]:.2f} s)")
        print(profile_text(spent))
        for command in ("why", "similar"):
            line = [sys.executable, "-m", "kgcluster", command, "item7", "--store", str(store.path)]
            times = [
                seconds(partial(subprocess.run, line, check=True, capture_output=True))[0]
                for _ in range(3)
            ]
            print(f"{command:<10}{np.median(times):6.2f} s  as a command")


def write_file(path: Path, entities: int, seed: int) -> NDArray[Any]:
    """Ten facts an entity: its class, and nine links."""
    truth, tags = planted(entities, 9, seed)
    with path.open("w") as file:
        for item, row in enumerate(tags):
            file.write(f"item(item{item}).\n")
            file.writelines(f"tagged(item{item}, tag{tag}).\n" for tag in row)
    return truth


def from_a_file(store: Path, path: Path, truth: NDArray[Any]) -> float:
    with KnowledgeGraph(store=store) as graph:
        loading, _ = seconds(lambda: graph.load(path))
        with profiled() as spent:
            clustering, run = seconds(lambda: graph.cluster("item", k=GROUPS))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**30 if sys.platform == "darwin" else 2**20
    )
    score = nmi(truth, {row["entity"]: row["cluster"] for row in run.records()})
    print(
        f"{len(truth):>11,} entities  load {loading:6.1f} s  cluster {clustering:6.1f} s  "
        f"NMI {score:.3f}  Python peak {peak:.2f} GB\n{profile_text(spent)}",
        flush=True,
    )
    return loading + clustering


def scaling(arguments: argparse.Namespace) -> None:
    entities, totals = arguments.entities or 1_000_000, []
    for size in (entities // 10, entities):
        # A new process for each step, so that the peak is that of the job alone.
        with (
            fresh_store(ServerOptions(heap=arguments.heap)) as store,
            ProcessPoolExecutor(1, max_tasks_per_child=1) as apart,
        ):
            path = store.path.parent / "items.dl"
            truth = apart.submit(write_file, path, size, arguments.seed).result()
            totals.append(apart.submit(from_a_file, store.path, path, truth).result())
    print(f"ten times the input takes {totals[1] / totals[0]:.1f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=["gds", "scaling"])
    parser.add_argument("--entities", type=int)
    parser.add_argument("--repeats", type=int, default=3, help="warm runs of each tool")
    parser.add_argument("--java", type=Path, default=shutil.which("java"), help="Java 17, for GDS")
    parser.add_argument("--heap", default="4g")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    (beside_gds if arguments.job == "gds" else scaling)(arguments)


if __name__ == "__main__":
    main()
