"""Quality and speed of the IHRM sampler, without Neo4j.

    python benchmarks/ihrm.py links --data FOLDER
    python benchmarks/ihrm.py graph-tool --python PATH
    python benchmarks/ihrm.py scaling

links: average precision on a tenth of the cells of kinship, UMLS and nations, hidden at random.
graph-tool: a whole fit of planted graphs, beside `minimize_blockmodel_dl`. PATH is a Python that
has it, as from `micromamba create -p gt -c conda-forge graph-tool-base`.
scaling: the time of one sweep, by entities and by features.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import io, sparse
from sklearn.metrics import average_precision_score, normalized_mutual_info_score

from kgcluster.engine.ihrm.chain import Chain
from kgcluster.engine.ihrm.domain import Attribute, Domain, Relation
from kgcluster.engine.ihrm.fitting import Sampler
from kgcluster.engine.ihrm.layout import lay_out
from kgcluster.engine.ihrm.options import IHRMOptions
from kgcluster.engine.ihrm.predict import RelationEnsemble
from kgcluster.engine.ihrm.verdict import verdict

TENSORS = {"kinship": ("alyawarradata", "Rs"), "UMLS": ("uml", "Rs"), "nations": ("dnations", "R")}
GROUPS, DEGREE, INSIDE, BITS = 30, 10, 0.7, 20

GRAPH_TOOL = """
import json, sys, time
import graph_tool.all as gt, numpy as np
graph = gt.Graph(directed=False)
graph.add_vertex(int(sys.argv[2]))
graph.add_edge_list(np.load(sys.argv[1]))
gt.seed_rng(1)
start = time.perf_counter(), time.process_time()
state = gt.minimize_blockmodel_dl(graph)
times = [time.perf_counter() - start[0], time.process_time() - start[1]]
print(json.dumps([*times, state.get_blocks().a.tolist()]))
"""


def hidden_cell_precision(tensor: np.ndarray, seed: int) -> float:
    """Cells that join an entity to itself, or have no value, are neither seen nor scored."""
    size = len(tensor)
    off_diagonal = ~np.eye(size, dtype=bool)[:, :, None]
    missing = np.isnan(tensor) & off_diagonal
    hidden = (np.random.default_rng(seed).random(tensor.shape) < 0.1) & off_diagonal & ~missing
    seen = (tensor == 1) & off_diagonal & ~hidden
    slices = range(tensor.shape[2])
    relations = (
        Relation(0, 0, np.argwhere(seen[..., r]), hidden=np.argwhere((hidden | missing)[..., r]))
        for r in slices
    )
    sampler = Sampler(Domain((size,), (), tuple(relations)), IHRMOptions())
    (ensemble,) = RelationEnsemble.fit_each([sampler], seed)
    chances = [ensemble.expected(r, np.eye(2)[0], np.argwhere(hidden[..., r])) for r in slices]
    truth = [tensor[..., r][hidden[..., r]] for r in slices]
    return average_precision_score(np.concatenate(truth), np.concatenate(chances))


def links(data: Path, seeds: int) -> None:
    for name, (file, key) in TENSORS.items():
        tensor = io.loadmat(data / "kemp-irm" / f"{file}.mat")[key].astype(float)
        start = time.perf_counter()
        scores = [hidden_cell_precision(tensor, seed) for seed in range(seeds)]
        print(
            f"{name}: average precision {np.mean(scores):.3f} ({min(scores):.3f} to "
            f"{max(scores):.3f}), {(time.perf_counter() - start) / seeds:.1f} s a fit"
        )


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


def whole_fit(domain: Domain) -> tuple[float, float, np.ndarray]:
    start = time.perf_counter(), time.process_time()
    clusters = verdict(Sampler(domain, IHRMOptions()), 0).best.clusters[0]
    return time.perf_counter() - start[0], time.process_time() - start[1], clusters


def beside_graph_tool(python: str, sizes: list[int]) -> None:
    for size in sizes:
        relation = planted_links(size, np.random.default_rng(size))
        ours = whole_fit(Domain((size,), (), (relation,)))
        with tempfile.TemporaryDirectory() as folder:
            np.save(path := Path(folder) / "pairs.npy", relation.pairs)
            command = [python, "-W", "ignore", "-c", GRAPH_TOOL, path, str(size)]
            theirs = json.loads(subprocess.check_output(command))
        for name, (seconds, cpu, clusters) in (("ihrm, 4 chains", ours), ("graph-tool", theirs)):
            score = normalized_mutual_info_score(np.arange(size) % GROUPS, clusters)
            print(f"{size:,} nodes, {name}: {seconds:.1f} s ({cpu:.1f} s of CPU), NMI {score:.3f}")
        print(f"{size:,} nodes: {theirs[0] / ours[0]:.1f} times as fast")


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


def scaling(sizes: list[int]) -> None:
    rng = np.random.default_rng(0)
    for size in sizes:
        domain = Domain((size,), (planted_flags(size, 500, rng),), (planted_links(size, rng),))
        seconds = sweep_seconds(domain)
        print(f"{size:,} entities: {seconds:.3f} s a sweep, {seconds / size * 1e6:.1f} µs each")
    for features in (500, 5_000, 50_000):
        domain = Domain((50_000,), (planted_flags(50_000, features, rng),))
        sweep, (_, cpu, clusters) = sweep_seconds(domain), whole_fit(domain)
        score = normalized_mutual_info_score(np.arange(50_000) % GROUPS, clusters)
        print(
            f"50,000 entities, {features:,} features: {sweep:.3f} s a sweep; "
            f"a whole fit {cpu:.1f} s of CPU, NMI {score:.3f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parts = parser.add_subparsers(dest="part", required=True)
    part = parts.add_parser("links")
    part.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    part.add_argument("--seeds", type=int, default=5)
    part = parts.add_parser("graph-tool")
    part.add_argument("--python", required=True, help="a Python that can import graph_tool")
    part.add_argument("--sizes", type=int, nargs="+", default=[5_000, 20_000])
    part = parts.add_parser("scaling")
    part.add_argument("--sizes", type=int, nargs="+", default=[10**3, 10**4, 10**5, 10**6])
    arguments = parser.parse_args()

    whole_fit(Domain((60,), (), (planted_links(60, np.random.default_rng(0)),)))  # compiles
    if arguments.part == "links":
        links(arguments.data, arguments.seeds)
    elif arguments.part == "graph-tool":
        beside_graph_tool(arguments.python, arguments.sizes)
    else:
        scaling(arguments.sizes)


if __name__ == "__main__":
    main()
