"""Names that look like code stay text, and runs with little in them still make a report."""

import csv
import io

import pytest
import rdflib
from playwright.sync_api import expect

from kgcluster.logic.parser import parse_clauses

SCRIPT = "</script><img src=x onerror=\"document.title='hacked'\">"
FORMULA = "=HYPERLINK(\"x\",'`\\u0060')"
LINES = "first\nevil(a).\x1b[31m"


@pytest.fixture(scope="module")
def odd(module_graph):
    rows = [
        {"name": f"{text}{n}", "a": text, "b": text, "c": text}
        for text in (SCRIPT, FORMULA, LINES)
        for n in range(8)
    ]
    module_graph.connection.write(
        "UNWIND $rows AS row CREATE (n:`<b>Odd`) SET n = row", rows=[*rows, {"name": "blank"}]
    )
    return module_graph, module_graph.cluster("<b>Odd", k=3)


def test_in_the_report(odd, page):
    graph, run = odd
    page.set_content(graph.report(run).text)
    for row in page.locator("[data-cluster] a").all():
        row.click()
    page.fill("#search", SCRIPT + "3")
    expect(page.locator("#hits a")).to_have_count(1)
    expect(page.locator("#hits a")).to_contain_text(SCRIPT + "3")
    page.fill("#search", "blank")
    expect(page.locator("#hits")).to_contain_text("Nothing is known")

    expect(page.locator("h1")).to_contain_text("<b>Odd")
    expect(page.locator("#tree")).to_contain_text("</script><img")
    assert page.locator("img").count() == 0
    assert "<img" not in run._repr_html_()


def test_in_a_spreadsheet(odd):
    graph, run = odd
    rows = list(csv.DictReader(io.StringIO(graph.export(run).text, newline="")))

    assert {f"'{FORMULA}0", f"{SCRIPT}0"} <= {row["name"] for row in rows}
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    assert len(rows) == 25


def test_in_datalog_and_turtle(odd):
    graph, run = odd
    clauses = list(parse_clauses(graph.export(run, format="datalog").text, "export"))
    classes = rdflib.Graph().parse(data=graph.export(run, format="turtle").text)

    assert len(clauses) == len(run.clusters) - 1
    assert set(map(str, classes.objects(None, rdflib.OWL.hasValue))) == {SCRIPT, FORMULA, LINES}


@pytest.mark.parametrize("text", [SCRIPT, FORMULA, LINES])
def test_in_a_browser_query(odd, text):
    graph, run = odd
    paths = graph.connection.read(graph.browse(run, entity=f"{text}1").query)
    assert {row["path"].start_node["name"] for row in paths} == {f"{text}1"}


def test_a_run_of_one_cluster(odd, page):
    graph, _ = odd
    page.set_content(graph.report(graph.cluster("<b>Odd", k=1, write=False)).text)
    expect(page.locator("h1")).to_contain_text("in 1 cluster")
    expect(page.locator("#details .chips li")).to_have_count(24)
