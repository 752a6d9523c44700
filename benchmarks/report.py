"""How long the HTML report of a large run takes to write, open and search.

python benchmarks/report.py [--entities 1000000] [--chromium PROGRAM]

The run is the demo's, with each leaf's members replaced by made-up ones: only their number matters.
"""

import argparse
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from kgcluster import KnowledgeGraph
from kgcluster.demo import FILES
from kgcluster.report.saving import save_run
from kgcluster.results.runs import Members, Run
from kgcluster.server import LocalStore


def demo_run(folder: Path) -> Run:
    store = LocalStore(folder / "store")
    try:
        with KnowledgeGraph(store=store) as graph:
            graph.load(*FILES)
            return graph.cluster("Dish", k=20)
    finally:
        store.stop()


def enlarged(run: Run, entities: int) -> Run:
    leaves, members = run.leaves, {}
    for at, leaf in enumerate(leaves):
        numbers = range(at, entities, len(leaves))
        ids = [f"http://example.org/market#dish{n}" for n in numbers]
        members[leaf.id] = Members(ids, [f"dish {n}" for n in numbers], [1.0] * len(ids))
    clusters = (replace(c, members=members.get(c.id, c.members)) for c in run.clusters)
    return replace(run, clusters=tuple(clusters))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, default=1_000_000)
    parser.add_argument("--chromium", default=shutil.which("chromium"))
    options = parser.parse_args()
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        run, path = enlarged(demo_run(Path(folder)), options.entities), Path(folder, "report.html")
        page = playwright.chromium.launch(executable_path=options.chromium, args=offline).new_page()

        def search(number: int) -> None:
            page.fill("#search", f"dish {number}")
            page.wait_for_selector(f'#hits a[title$="#dish{number}"]')

        steps = {
            "write": lambda: save_run(run, path),
            "open": lambda: (page.goto(path.as_uri()), page.wait_for_selector(".about")),
            "first search": lambda: search(options.entities - 1),
            "next search": lambda: search(options.entities - 2),
        }
        for name, step in steps.items():
            start = time.perf_counter()
            step()
            print(f"{name:<14}{time.perf_counter() - start:6.2f} s")
        print(f"{'size':<14}{path.stat().st_size / 1e6:6.1f} MB, {options.entities:,} entities")


if __name__ == "__main__":
    main()
