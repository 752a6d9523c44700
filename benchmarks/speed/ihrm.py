"""The IHRM sampler on planted graphs: beside `minimize_blockmodel_dl`, and one sweep by size."""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measuring import Row, Settings, UnavailableError, timed, versus
from scipy import sparse
from sklearn.metrics import normalized_mutual_info_score

from kgcluster.engine.ihrm.chain import Chain
from kgcluster.engine.ihrm.domain import Attribute, Domain, Relation
from kgcluster.engine.ihrm.fitting import Sampler
from kgcluster.engine.ihrm.layout import lay_out
from kgcluster.engine.ihrm.options import IHRMOptions
from kgcluster.engine.ihrm.verdict import verdict

GROUPS, DEGREE, INSIDE, BITS = 30, 10, 0.7, 20

GRAPH_TOOL = """
import json, sys, time
import graph_tool.all as gt, numpy as np
graph = gt.Graph(directed=False)
graph.add_vertex(int(sys.argv[2]))
graph.add_edge_list(np.load(sys.argv[1]))
gt.seed_rng(1)
start = time.perf_counter()
state = gt.minimize_blockmodel_dl(graph)
print(json.dumps([time.perf_counter() - start, state.get_blocks().a.tolist()]))
"""


def planted_links(size: int, rng: np.random.Generator) -> Relation:
    """Entity i is in group i mod GROUPS, and most of its links stay there."""
    sources, targets = rng.integers(size, size=(2, size * DEGREE // 2))
    inside = rng.integers(size // GROUPS, size=len(sources)) * GROUPS + sources % GROUPS
    targets = np.where(rng.random(len(sources)) < INSIDE, inside, targets)
    pairs = np.sort(np.column_stack([sources, targets])[sources != targets], axis=1)
    return Relation(0, 0, np.column_stack(np.divmod(np.unique(pairs @ [size, 1]), size)), True)


def planted_flags(size: int, features: int, rng: np.random.Generator) -> Attribute:
    """Likewise, most of its bits are among the features of its group."""
    rows = np.repeat(np.arange(size), BITS)
    own = rng.integers(features // GROUPS, size=len(rows)) * GROUPS + rows % GROUPS
    columns = np.where(rng.random(len(rows)) < INSIDE, own, rng.integers(features, size=len(rows)))
    cells = np.ones(len(rows), bool), (rows, columns)
    return Attribute(0, sparse.csr_array(cells, shape=(size, features)))


def whole_fit(relation: Relation, size: int) -> tuple[float, np.ndarray]:
    sampler = Sampler(Domain((size,), (), (relation,)), IHRMOptions())
    return timed(lambda: verdict(sampler, 0).best.clusters[0])


def nmi(clusters: np.ndarray) -> str:
    return f", NMI {normalized_mutual_info_score(np.arange(len(clusters)) % GROUPS, clusters):.3f}"


def beside_graph_tool(settings: Settings) -> Iterator[Row]:
    if settings.graph_tool is None:
        raise UnavailableError("--graph-tool")
    rng = np.random.default_rng(settings.seed)
    whole_fit(planted_links(60, rng), 60)  # compiles
    for size in (5_000, 20_000):
        relation = planted_links(size, rng)
        ours, clusters = whole_fit(relation, size)
        with tempfile.TemporaryDirectory() as folder:
            np.save(path := Path(folder) / "pairs.npy", relation.pairs)
            command = [settings.graph_tool, "-W", "ignore", "-c", GRAPH_TOOL, path, str(size)]
            theirs, blocks = json.loads(subprocess.check_output(command))
        job = f"an IHRM fit with 4 chains, {size:,} nodes"
        yield versus(job, ours, "graph-tool", theirs, nmi(clusters), nmi(blocks))


def sweep_seconds(domain: Domain) -> float:
    """From the planted groups, so that the number of clusters is the same at every size."""
    options, groups = IHRMOptions(), np.arange(domain.sizes[0]) % GROUPS
    chain = Chain(domain, lay_out(domain, options), options, groups, np.random.default_rng(0))
    chain.refit_priors()
    times = []
    for _ in range(3):
        start = time.process_time()
        chain.sweep()
        times.append(time.process_time() - start)
    return min(times)


def sweeps(settings: Settings) -> Iterator[Row]:
    rng = np.random.default_rng(settings.seed)
    for size, features in (1_000, 500), (1_000_000, 500), (50_000, 500), (50_000, 50_000):
        domain = Domain((size,), (planted_flags(size, features, rng),), (planted_links(size, rng),))
        each = sweep_seconds(domain) / size * 1e6
        yield Row(f"an IHRM sweep: {size:,} entities, {features:,} features", f"{each:.1f} µs each")
