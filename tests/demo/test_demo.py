import socket

CUISINES = [
    {"ramen", "gyoza", "mapo_tofu"},
    {"biryani", "samosas", "vindaloo"},
    {"nachos", "tamales", "fish_tacos"},
    {"lasagne", "caprese", "minestrone"},
]


def test_the_demo_finds_the_cuisines_and_ignores_neo4j_uri(cli, store, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{deaf.getsockname()[1]}")
        outcome = cli("demo", "--store", store.path)
    monkeypatch.delenv("NEO4J_URI")

    assert outcome.exit_code == 0, outcome.stderr
    assert {run["method"] for run in cli("runs", "--json").json} == {"hbam-profile", "ihrm"}
    clusters = cli("show", "dish-1", "--json").json["clusters"]
    leaves = [{id.rpartition("#")[2] for id in c.get("members", ())} for c in clusters]
    for dishes in CUISINES:
        assert [len(leaf) for leaf in leaves if dishes <= leaf] == [12]

    assert store.start().browser_url in outcome.stdout
    assert store.start().password not in outcome.stdout
    assert cli("cypher", outcome.stdout.rpartition("Then run:")[2], "--json").json
