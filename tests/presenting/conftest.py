"""A real Chromium that can reach nothing but loopback, and the demo's runs to show in it."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from kgcluster.demo import FILES

_PATIENCE_MS = 60_000
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def chromium():
    named = os.environ.get("KGCLUSTER_CHROMIUM")
    names = [named] if named else ["chromium", "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if named else pytest.skip)("install Chromium, or set KGCLUSTER_CHROMIUM")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_OFFLINE)


@pytest.fixture
def page(chromium):
    with chromium.new_context(viewport={"width": 1366, "height": 900}) as context:
        context.set_default_timeout(_PATIENCE_MS)
        outside = lambda url: not url.startswith(("http://127.0.0.1:", "file:"))  # noqa: E731
        context.route(outside, lambda route: route.abort())
        yield context.new_page()


@pytest.fixture(scope="module")
def market(module_graph):
    """The demo, with the runs `linked` (ihrm) and then `dishes`."""
    module_graph.load(*FILES)
    module_graph.cluster("Dish", "Stall", method="ihrm", name="linked")
    module_graph.cluster("Dish", name="dishes")
    return module_graph
