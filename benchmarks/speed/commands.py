"""Every command, as a process and as a Python call, on graphs of different shapes."""

import os
import random
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path

from measuring import Row, Settings, fresh_graph, seconds, timed
from shapes import GROUPS, SHAPES, large, small

from kgcluster import KnowledgeGraph
from kgcluster.demo import FILES

COUNT = "MATCH (n:item) RETURN count(n)"

# In this order, they leave the graph empty.
COMMANDS: dict[str, Callable[[KnowledgeGraph], object]] = {
    "load graph.dl": lambda g: g.load("graph.dl"),
    "schema": lambda g: g.schema(),
    "reason": lambda g: g.reason(),
    "query 'fan(X), kind(X, K)'": lambda g: g.query("fan(X), kind(X, K)"),
    "query --proof 'fan(X)'": lambda g: g.prove("fan(X)"),
    f"cypher '{COUNT}'": lambda g: g.cypher(COUNT),
    "features item": lambda g: g.features("item"),
    "cluster --method hbam item": lambda g: g.cluster("item", method="hbam"),
    "cluster --method ihrm item": lambda g: g.cluster("item", method="ihrm"),
    "cluster item": lambda g: g.cluster("item"),
    "runs": lambda g: g.runs(),
    "show": lambda g: g.show(),
    "why item8": lambda g: g.why("item8"),
    "similar item8": lambda g: g.similar("item8"),
    "diff item-2": lambda g: g.diff("item-2"),
    "report": lambda g: g.report(output="report.html"),
    "export": lambda g: g.export(),
    "browse": lambda g: g.browse(),
    "learn --positive examples.txt": lambda g: g.learn("examples.txt"),
    "predict item --target kind": lambda g: g.predict("item", target="kind"),
    "evaluate item --target kind --folds 2": lambda g: g.evaluate("item", target="kind", folds=2),
    "load new.dl": lambda g: g.load("new.dl"),
    "assign": lambda g: g.assign(),
    "adopt 1 --as mine": lambda g: g.adopt(1, "mine"),
    "drop item-1": lambda g: g.drop("item-1"),
    "unload graph.dl": lambda g: g.unload("graph.dl"),
    "db clean --yes": lambda g: g.clean(),
}


def as_a_process(line: str, store: Path | None = None, **environment: str) -> float:
    words = [sys.executable, "-m", "kgcluster", *shlex.split(line)]
    environment = os.environ | environment | ({"KGCLUSTER_STORE": str(store)} if store else {})
    environment.pop("NEO4J_URI", None)
    run = partial(subprocess.run, words, env=environment, capture_output=True, text=True)
    took, ended = timed(run)
    if ended.returncode:
        raise SystemExit(f"kgcluster {line}: {ended.stderr}")
    return took


def start_up(settings: Settings) -> Iterator[Row]:
    yield Row("`--help`", seconds(as_a_process("--help")))
    with fresh_graph() as graph, tempfile.TemporaryDirectory() as empty_cache:
        run = partial(as_a_process, store=graph.store.path, NUMBA_CACHE_DIR=empty_cache)
        run("db stop")
        yield Row("`db start`", seconds(run("db start")))
        yield Row("then `load` of the demo", seconds(run(shlex.join(["load", *map(str, FILES)]))))
        for method in ("hbam-profile", "ihrm"):
            first, again = (seconds(run(f"cluster Dish --method {method}")) for _ in range(2))
            yield Row(f"then `{method}`, compiling its loops / again", f"{first} / {again}")


def on_every_shape(settings: Settings) -> Iterator[Row]:
    """Prints a table of its own. The processes go first, and so meet the colder server."""
    columns = {}
    with fresh_graph() as graph, chdir(graph.store.path.parent):
        Path("examples.txt").write_text("\n".join(f"item{n}" for n in range(0, 200, GROUPS)))
        Path("new.dl").write_text("item(new). tagged(new, tag0).")
        for shape in SHAPES:
            Path("graph.dl").write_text("\n".join(shape(random.Random(settings.seed))))
            columns[shape.__name__] = [as_a_process(line, graph.store.path) for line in COMMANDS]
            if shape in (small, large):
                calls = (partial(call, graph) for call in COMMANDS.values())
                columns[f"{shape.__name__}, Python"] = [timed(call)[0] for call in calls]
    print("\n| Command |", " | ".join(columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for line, *times in zip(COMMANDS, *columns.values(), strict=True):
        print(f"| `{line}` |", " | ".join(f"{took:.1f}" for took in times), "|")
    yield from ()
