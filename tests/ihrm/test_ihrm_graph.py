"""`cluster --method ihrm`, `predict` and `evaluate` on a real graph."""

from collections import defaultdict
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from kgcluster.errors import InputError
from kgcluster.graph.runs.store import RunStore

QUICK = {"chains": 2, "sweeps": 9}
TASTE = np.array([[5, 1, 3], [1, 5, 1], [2, 3, 5]])
GENES = range(90)


def ratings(users, rng):
    for user in users:
        for movie in np.flatnonzero(rng.random(45) < 0.5):
            stars = np.clip(TASTE[user % 3, movie % 3] + rng.choice([-1, 0, 0, 0, 1]), 1, 5)
            yield user, movie, stars


def genes(rng):
    """Three kinds of gene. Each has its own branch of terms, and mostly links to its own kind."""
    yield ":- hierarchy(is_a). is_a(branch0, root). is_a(branch1, root). is_a(branch2, root)."
    yield from (f"is_a(leaf{leaf}, branch{leaf % 3})." for leaf in range(12))
    for gene in GENES:
        yield f'gene(g{gene}). site(g{gene}, "s{gene % 3}"). luck(g{gene}, "l{rng.integers(3)}").'
        yield f"length(g{gene}, {100 * (gene % 3) + rng.integers(30)})."
        if gene >= 3:
            yield f"does(g{gene}, leaf{gene % 3 + 3 * rng.integers(4)})."
        for other in range(gene):
            if rng.random() < (0.3 if gene % 3 == other % 3 else 0.01):
                yield f"binds(g{other}, g{gene})."
        yield from (f"chance(g{gene}, g{other})." for other in rng.choice(90, 3))
    yield 'lucky(X) :- luck(X, "l0"). back(Y, X) :- chance(X, Y). near(X, Y) :- chance(X, Y).'


@pytest.fixture(scope="module")
def graph(module_graph, tmp_path_factory):
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("ihrm")
    facts = [
        *genes(rng),
        *(f"user(u{n})." for n in range(60)),
        *(f"movie(m{n})." for n in range(45)),
    ]
    facts += (
        f"rating(u{user}, m{movie}, {stars})." for user, movie, stars in ratings(range(60), rng)
    )
    (folder / "facts.dl").write_text("\n".join(facts))
    module_graph.load(folder / "facts.dl")
    return module_graph


def kind(name):
    return int(name[1:]) % 3


def recovered(run):
    """The least adjusted Rand index of any class against the planted kinds."""
    by_class = defaultdict(list)
    for leaf in run.leaves:
        by_class[leaf.class_name] += [(kind(member), leaf.number) for member in leaf.members.ids]
    return min(adjusted_rand_score(*zip(*pairs, strict=True)) for pairs in by_class.values())


def test_users_and_movies_are_clustered_jointly_then_newcomers_placed(graph):
    run = graph.cluster("user", "movie", method="ihrm")
    assert recovered(run) == 1
    kinds = {leaf.id: kind(leaf.members.ids[0]) for leaf in run.leaves}
    assert len(run.blocks) == 9
    assert all(
        block.value == str(TASTE[kinds[block.source], kinds[block.target]]) for block in run.blocks
    )
    assert any("chains agree" in note for note in run.notes)

    rated = ratings(range(60, 63), np.random.default_rng(1))
    graph.load_text(
        "".join(f"user(u{u}). rating(u{u}, m{m}, {s}).\n" for u, m, s in rated), name="new"
    )
    placed = [placing for placing in graph.assign().placed if placing.status == "new"]
    assert [kinds[placing.cluster] for placing in placed] == [0, 1, 2]
    assert "by rating" in graph.why("u61").steps[0].evidence[0].feature


def test_hrm_takes_a_number_of_states_for_each_class(graph):
    run = graph.cluster("user", "movie", method="hrm", k=[2, 3], write=False, **QUICK)
    assert [leaf.class_name for leaf in run.leaves] == ["user"] * 2 + ["movie"] * 3
    with pytest.raises(InputError, match="--k"):
        graph.cluster("user", method="hrm")


def test_an_edge_list_in_key_order_is_read_as_undirected(graph):
    run = graph.cluster("gene", method="ihrm", only=["binds"], write=False, **QUICK)
    assert recovered(run) > 0.95
    assert "Links read as having no direction: binds." in run.notes


def test_ratings_beat_the_means_of_users_and_movies(graph):
    result = graph.evaluate("user", "movie", target="rating", **QUICK)
    assert set(result.rmse_of_means) == {"user", "movie"}
    assert result.models[0].rmse < 0.6 * min(result.rmse_of_means.values())

    best = graph.predict("user", target="rating", entity="u0", **QUICK).predictions
    assert [(kind(p.other), p.value) for p in best] == [(0, 5)] * 3
    assert not any(graph.query(f"rating(u0, {p.other}, S)") for p in best)


def test_predicted_terms_respect_the_hierarchy(graph):
    found = graph.predict("gene", target="does", entity="g1", top=99, **QUICK).predictions
    chance = {prediction.other: prediction.probability for prediction in found}
    assert found[0].other == "branch1"
    assert "root" not in chance
    assert all(chance[f"leaf{leaf}"] <= chance[f"branch{leaf % 3}"] for leaf in range(12))


@pytest.mark.parametrize("method", [QUICK, {"method": "knn"}])
def test_numbers_are_predicted_better_than_by_their_mean(graph, method):
    result = graph.evaluate("gene", target="length", exclude=["chance"], **method)
    assert result.models[0].rmse < 0.3 * result.baseline.rmse


@pytest.mark.parametrize("target", ["luck", "lucky", "chance", "back"])
def test_nothing_derived_from_the_hidden_answers_is_visible(graph, target):
    """These are random, though rules repeat them under other names."""
    assert graph.evaluate("gene", target=target, **QUICK).models[0].auc_macro < 0.66


def test_the_ontology_modes_are_compared_on_one_picture(graph, store, bare_cli, tmp_path):
    options = (
        "--only",
        "does",
        "--chains",
        "2",
        "--compare-ontology",
        "--output",
        str(tmp_path / "roc.svg"),
    )
    result = bare_cli(
        "evaluate", "gene", "--target", "site", "--store", str(store.path), "--json", *options
    ).json
    auc = {scores["name"]: scores["auc_macro"] for scores in result["models"]}
    assert list(auc) == ["ihrm, enhanced", "ihrm, specific", "ihrm, conditioned"]
    assert result["auc_macro"] == auc["ihrm, enhanced"] > 0.95
    assert result["baseline"]["auc_macro"] == 0.5
    assert len(ElementTree.parse(tmp_path / "roc.svg").findall("{*}polygon")) == 4


def test_written_predictions_replace_earlier_ones_and_are_never_facts(graph):
    before = graph.features("gene").to_json(), len(graph.query("binds(X, Y)"))
    graph.predict("gene", target="binds", top=2, write=True, **QUICK)
    result = graph.predict("gene", target="binds", top=1, write=True, **QUICK)

    stored = graph.cypher(
        "MATCH (a)-[:KG_PREDICTED]->(p)-[:KG_PREDICTS]->(b) RETURN a, b, p.probability AS p"
    )
    assert sorted((row["a"], row["b"], row["p"]) for row in stored) == sorted(
        (p.entity, p.other, p.probability) for p in result.predictions
    )
    assert all(kind(p.entity) == kind(p.other) for p in result.predictions)
    assert (graph.features("gene").to_json(), len(graph.query("binds(X, Y)"))) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "sight"}, "Did you mean site"),
        ({"target": "rating"}, "No gene has a rating"),
        ({"target": "gene"}, "nothing to learn"),
        ({"target": "binds", "method": "knn"}, "use --method ihrm"),
        ({"target": "site", "folds": 60}, "too few"),
        ({"target": "site", "output": "roc.png"}, "roc.svg"),
    ],
)
def test_what_cannot_be_evaluated_is_refused(graph, options, message):
    with pytest.raises(InputError, match=message):
        graph.evaluate("gene", **options)


def test_very_many_rare_relations_are_one_attribute(graph):
    """Last, since it adds to the graph."""
    facts = (
        f"part(p{n}). fits{(n + 3 * step) % 300}(p{n}, slot{n % 3})."
        for n in range(600)
        for step in (0, 1, 5, 11, 29)
    )
    graph.load_text(" ".join(facts), name="parts")

    run = graph.cluster("part", method="hrm", k=3, write=True, **QUICK)

    (snapshot,) = RunStore(graph.connection).open(run.name).snapshots
    assert len(set(snapshot.model["group"].tolist()) - {-1}) == 1
    assert all(len({int(id[1:]) % 3 for id in leaf.members.ids}) == 1 for leaf in run.leaves)
