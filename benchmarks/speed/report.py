"""How long the HTML report of a large run takes to write, open and search.

The run is the demo's, with each leaf's members replaced by made-up ones: only their number matters.
"""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from measuring import Row, Settings, UnavailableError, fresh_graph, seconds, timed
from playwright.sync_api import sync_playwright

from kgcluster.demo import FILES
from kgcluster.report.saving import save_run
from kgcluster.results.runs import Members, Run

ENTITIES = 1_000_000


def enlarged(run: Run, entities: int) -> Run:
    leaves, members = run.leaves, {}
    for at, leaf in enumerate(leaves):
        numbers = range(at, entities, len(leaves))
        ids = [f"http://example.org/market#dish{n}" for n in numbers]
        members[leaf.id] = Members(ids, [f"dish {n}" for n in numbers], [1.0] * len(ids))
    clusters = (replace(c, members=members.get(c.id, c.members)) for c in run.clusters)
    return replace(run, clusters=tuple(clusters))


def in_a_browser(settings: Settings) -> Iterator[Row]:
    if (chromium := shutil.which("chromium")) is None:
        raise UnavailableError("Chromium")
    with fresh_graph() as graph:
        graph.load(*FILES)
        run = enlarged(graph.cluster("Dish", k=20), ENTITIES)
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "report.html")
        page = playwright.chromium.launch(executable_path=chromium, args=offline).new_page()

        def search() -> None:
            page.fill("#search", f"dish {ENTITIES - 1}")
            page.wait_for_selector(f'#hits a[title$="#dish{ENTITIES - 1}"]')

        steps = [
            lambda: save_run(run, path),
            lambda: (page.goto(path.as_uri()), page.wait_for_selector(".about")),
            search,
        ]
        times = " / ".join(seconds(timed(step)[0]) for step in steps)
        size = f"{path.stat().st_size / 1e6:.1f} MB"
    yield Row("write / open / search the report of a million entities", f"{times}, {size}")
