"""The demo's runs in the report, in Neo4j Browser and in exports."""

import csv
import re
from pathlib import Path
from typing import get_args
from urllib.parse import parse_qs, urlsplit

import owlrl
import pytest
import rdflib
from playwright.sync_api import expect

from kgcluster.demo import FILES
from kgcluster.results.presenting import View


def leaf_of(run, name):
    return next(leaf for leaf in run.leaves if name in leaf.members.names)


def test_clicking_through_the_report(market, bare_cli, page, tmp_path):
    run, requests, errors = market.show("dishes"), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    assert bare_cli("report", "--output", tmp_path / "report.html").exit_code == 0
    page.goto((tmp_path / "report.html").as_uri())

    last = run.leaves[-1]
    page.locator(".row.leaf").last.click()
    expect(page.locator("#details h2")).to_have_text(last.label.text)
    assert set(page.locator("#details .chips").first.locator("li").all_text_contents()) == set(
        last.members.names
    )
    assert last.label.cypher in page.locator("#details pre").all_text_contents()
    shown = page.locator(".heat-map tr", has=page.locator("th[scope=row]")).first
    feature = shown.locator("th").text_content()
    assert [cell.get_attribute("title") for cell in shown.locator("td").all()] == [
        f"{leaf.rates[feature]:.0%}" for leaf in run.leaves
    ]

    page.locator(".fold").first.click()
    expect(page.locator("[data-cluster]:visible")).to_have_count(1)
    page.fill("#search", "RAME")
    page.locator("#hits a", has_text="ramen").click()
    expect(page.locator(".row.chosen .label")).to_have_text(leaf_of(run, "ramen").label.text)
    expect(page.locator("[data-cluster]:visible")).to_have_count(len(run.clusters))

    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.click("#theme")
    assert page.evaluate(background) != light
    assert errors == []
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []


def test_the_report_shows_blocks_and_roc_curves_also_in_a_notebook(market, page):
    run = market.show("linked")
    page.set_content(market.report("linked", evaluate=["heat"])._repr_html_())
    frame = page.frame_locator("iframe")

    strongest = max(block.probability for block in run.blocks)
    expect(frame.locator("#blocks td", has_text=f"{strongest:.2f}").first).to_be_visible()
    expect(frame.locator(".evaluation svg")).to_contain_text("AUC")
    frame.locator("#blocks th[scope=col] a").last.click()
    expect(frame.locator("#details .kicker")).to_contain_text(
        run.children(run.roots[0])[-1].id + " "
    )
    assert run.leaves[0].id in run._repr_html_()


def test_neo4j_browser_draws_the_tree_with_whole_captions(market, store, bare_cli, page):
    link, address = bare_cli("browse", "--json").json, store.start()
    assert address.password not in link["url"]

    page.goto(link["url"])
    page.get_by_test_id("username").fill(address.username)
    page.get_by_test_id("password").fill(Path(link["password_file"]).read_text().strip())
    page.get_by_test_id("connect").click()
    expect(page.get_by_text("node.KgCluster {")).to_be_attached()  # the style sheet has arrived
    page.get_by_test_id("editor-Run").click()

    for leaf in market.show("dishes").leaves:
        expect(page.locator("g.node", has_text=f"{leaf.label.text} ({leaf.size})")).to_be_attached()


def test_every_saved_query_gives_the_right_answer(market, tmp_path):
    market.cluster("Dish", name="fine")
    # A newcomer that is like the Italian dishes but has no olive oil, as an exception to find.
    market.load_text(
        "Salad(dry). contains(dry, basil). contains(dry, mozzarella). contains(dry, parmesan).",
        name="dry",
    )
    market.assign("fine")
    run = market.show("fine", check=False)
    leaf = leaf_of(run, "ramen")
    link = market.browse("fine", cluster=leaf.number, entity="ramen", save=tmp_path)
    queries = {view: (tmp_path / f"{view}.cypher").read_text() for view in get_args(View)}
    found = {view: market.connection.read(query) for view, query in queries.items()}
    between = market.connection.read(market.browse("linked", view="interactions").query)
    market.drop("fine")
    market.unload("dry")

    def ends(view):
        return {(row[0].start_node["id"], row[0].end_node["id"]) for row in found[view]}

    assert parse_qs(urlsplit(link.url).query)["arg"] == [link.query]
    assert ends("tree") >= {(c.id, c.parent) for c in run.clusters if c.parent}
    assert {entity for _, entity in ends("members")} == set(leaf.members.ids)
    assert {leaf.id, run.roots[0].id} <= {cluster for _, cluster in ends("path")}
    assert len(found["exceptions"]) == sum(leaf.missed.count for leaf in run.leaves) > 0
    assert sum(row["links"] for row in between) == len(market.query("serves(S, D)").rows)


def test_memberships_as_csv(market, bare_cli):
    rows = list(csv.DictReader(bare_cli("export", "dishes").stdout.splitlines()))
    leaves = market.show("dishes").leaves

    assert {(row["entity"], row["cluster"]) for row in rows} == {
        (member, leaf.id) for leaf in leaves for member in leaf.members.ids
    }


def test_exported_rules_load_and_find_what_the_labels_find(market, tmp_path):
    rules = market.export("dishes", output=tmp_path / "labels.dl")
    market.load(rules.path)
    for leaf in market.show("dishes", check=False).leaves:
        head = leaf.label.datalog.partition(" :-")[0]
        assert len(market.query(head).rows) == len(market.connection.read(leaf.label.cypher)) > 0
    market.unload(rules.path)


def test_an_owl_reasoner_finds_the_members_of_an_exported_class(market):
    leaf = leaf_of(market.show("dishes"), "tiramisu")
    graph = rdflib.Graph().parse(data=market.export("dishes", format="turtle").text)
    named = graph.value(predicate=rdflib.RDFS.label, object=rdflib.Literal(leaf.label.text))
    definition = graph.cbd(named).parse(FILES[0])
    definition += rdflib.Graph().parse(FILES[1]).triples((None, rdflib.RDF.type, None))
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(definition)

    assert set(map(str, definition.subjects(rdflib.RDF.type, named))) == set(leaf.members.ids)


@pytest.mark.parametrize(
    ("name", "reason"),
    [("mine.ttl", "not an earlier output"), ("x.xlsx", "the format"), ("no/x.csv", "no folder")],
)
def test_an_output_that_cannot_be_written_loses_nothing(market, bare_cli, tmp_path, name, reason):
    (tmp_path / "mine.ttl").write_text("my ontology")
    outcome = bare_cli("export", "--output", tmp_path / name)

    assert outcome.exit_code == 1
    assert re.fullmatch(f"error: .*{reason}.*\n", outcome.stderr)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my ontology"]


@pytest.mark.parametrize("suffix", ["csv", "dl", "ttl", "json", "html"])
def test_an_earlier_output_is_replaced(market, tmp_path, suffix):
    market.export("linked", output=tmp_path / f"out.{suffix}")
    second = market.export("dishes", output=tmp_path / f"out.{suffix}")
    assert Path(second.path).read_bytes() == second.text.encode()
