"""Committees, the Herbrand distance and `similar`, from files through a real graph."""

from itertools import product

import clingo
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from kgcluster.errors import InputError, LimitError, RuleError, UnknownNameError
from kgcluster.graph.features.options import FeatureOptions
from kgcluster.graph.knowledge import Knowledge
from kgcluster.workflows.committees import CommitteeChoice
from kgcluster.workflows.methods.herbrand import herbrand_space

PETS = "\n".join(
    f'pet({kind}{n}). coat({kind}{n}, "{coat}"). legs({kind}{n}, {legs}). {sound}({kind}{n}). '
    + (f"eats({kind}{n}, {food})." if n else "")
    for kind, coat, legs, sound, food in [
        ("cat", "fur", 4, "purrs", "fish"),
        ("dog", "fur", 4, "barks", "bone"),
        ("hen", "feathers", 2, "clucks", "corn"),
    ]
    for n in range(8)
)


def written(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def groups(run):
    return sorted(sorted({member[:3] for member in leaf.members.ids}) for leaf in run.leaves)


@pytest.fixture
def pets(graph, tmp_path):
    graph.load(written(tmp_path, "pets.dl", PETS))
    return graph


def test_the_users_committee_decides_and_having_none_of_it_is_an_answer(pets, tmp_path):
    committee = written(tmp_path, "c.dl", "noisy(X) :- barks(X).\nnoisy(X) :- clucks(X).")
    for method in ("hbam-profile", "hbam"):
        run = pets.cluster("pet", method=method, k=2, committee=committee)
        assert groups(run) == [["cat"], ["dog", "hen"]]
        assert pets.why("cat1").steps[0].evidence


def test_an_optimised_committee_can_be_saved_and_used_again(pets, tmp_path):
    saved = tmp_path / "small.dl"
    first = pets.cluster("pet", k=3, optimise=2, save_committee=saved, write=False)
    again = pets.cluster("pet", k=3, committee=saved, write=False)
    assert groups(first) == groups(again) == [["cat"], ["dog"], ["hen"]]
    assert again.heading.features == 2
    with pytest.raises(InputError, match="not an earlier output"):
        pets.cluster("pet", optimise=2, save_committee=tmp_path / "pets.dl")
    assert (tmp_path / "pets.dl").read_text() == PETS


@pytest.mark.parametrize(
    ("text", "error", "words"),
    [
        ("\nloud(X) :- barkz(X).", UnknownNameError, r"c\.dl:2: .*barks"),
        ("loud(dog1).", RuleError, r"c\.dl:1: .*rules only"),
        ("pair(X, Y) :- eats(X, Y).", InputError, "no unary predicate"),
    ],
)
def test_a_faulty_committee_is_refused_by_line(pets, tmp_path, text, error, words):
    with pytest.raises(error, match=words):
        pets.cluster("pet", committee=written(tmp_path, "c.dl", text))
    assert not pets.runs()


def test_similar_ranks_the_same_kind_first_and_says_why(cli, tmp_path):
    cli("load", written(tmp_path, "pets.dl", PETS))
    run = cli("cluster", "pet", "--k", 3, "--stability", 2, "--json").json
    assert {cluster["measures"]["stability"] for cluster in run["clusters"]} == {1}
    found = cli("similar", "cat1", "--top", 8, "--json").json["neighbours"]
    assert [one["id"] for one in found[:7]] == [f"cat{n}" for n in (2, 3, 4, 5, 6, 7, 0)]
    assert found[0]["similarity"] == pytest.approx(1, abs=1e-5)
    assert found[7]["id"].startswith("dog")
    assert "purrs" in found[6]["shared"]
    assert "purrs" not in found[7]["shared"]
    assert "cat2" in cli("similar", "cat1").stdout
    assert cli("similar", "nobody").exit_code == 1


def test_an_edge_list_gives_its_communities(graph, tmp_path):
    rng = np.random.default_rng(0)
    community = np.arange(600) % 4
    odds = np.where(community[:, None] == community, 0.025, 0.001)  # each link is listed one way
    links = (f"knows(n{a}, n{b})." for a, b in np.argwhere(rng.random((600, 600)) < odds))
    graph.load(written(tmp_path, "links.dl", "\n".join(links)))
    run = graph.cluster("knows(X, _); knows(_, X)", k=4, write=False)
    found = [(int(member[1:]) % 4, leaf.id) for leaf in run.leaves for member in leaf.members.ids]
    assert adjusted_rand_score(*zip(*found, strict=True)) > 0.8


FAMILY = "person(a). person(b). person(c). male(a). child(a, b). rich(c)."
FAMILY_RULES = "father(X) :- male(X), child(X, Y).\nproud(X) :- father(X), rich(X).\n"


def test_the_herbrand_distance_is_that_of_clingos_models(graph, tmp_path):
    graph.load(written(tmp_path, "family.dl", FAMILY + "\n" + FAMILY_RULES))
    features = "f1(X) :- father(X).\nf2(X) :- rich(X).\nf3(X) :- male(X), proud(X).\n"
    knowledge = Knowledge(graph.connection)
    choice = CommitteeChoice(written(tmp_path, "c.dl", features))
    table = choice.table(knowledge, knowledge.scope("person"), FeatureOptions())
    space, notes = herbrand_space(knowledge, table, p=2, seed=0)

    # Projecting is not an option: every model counts. Each person's atoms are free of the others'.
    def chances(person):
        control = clingo.Control(["0"])
        free = "{ male(P); rich(P); father(P); proud(P); f3(P); child(P, (a;b;c)) }."
        program = free.replace("P", person) + FAMILY + FAMILY_RULES + features.splitlines()[2]
        control.add("base", [], program)
        control.ground([("base", [])])
        atoms = [clingo.parse_term(f"{name}({person})") for name in ("father", "rich", "f3")]
        worlds = []
        control.solve(on_model=lambda model: worlds.append([*map(model.contains, atoms)]))
        return np.array(worlds)

    worlds = [chances(person) for person in "abc"]
    expected = np.zeros((3, 3))
    for i, j in product(range(3), repeat=2):
        expected[i, j] = (worlds[i][:, None] != worlds[j]).sum(axis=2).mean() * (i != j)
    assert notes == ()
    assert space.to(np.arange(3)) == pytest.approx(np.sqrt(expected) / 3, abs=1e-6)


def test_a_herbrand_run_and_its_refusals(pets, tmp_path):
    options = {"method": "hbam", "distance": "herbrand", "k": 3}
    sounds = written(tmp_path, "c.dl", "a(X) :- purrs(X).\nb(X) :- barks(X).\nc(X) :- clucks(X).")
    assert len(pets.cluster("pet", committee=sounds, **options).leaves) == 3
    wide = written(tmp_path, "d.dl", "a(X) :- eats(X, F), eats(Y, F), eats(Y, G).")
    with pytest.raises(LimitError, match="ground rules"):
        pets.cluster("pet", committee=wide, **options)
    pets.load(written(tmp_path, "quiet.dl", "quiet(X) :- pet(X), not barks(X)."))
    with pytest.raises(InputError, match="quiet/1 has negation"):
        pets.cluster("pet", committee=sounds, **options)
