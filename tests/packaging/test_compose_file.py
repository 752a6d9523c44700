from pathlib import Path

import yaml

from kgcluster.server.options import DEFAULT_RELEASE, SETTINGS

COMPOSE = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())
SERVICE = COMPOSE["services"]["neo4j"]


def test_the_container_has_the_settings_and_release_of_the_local_server():
    # The image spells `a.b_c` as NEO4J_a_b__c.
    expected = {
        "NEO4J_" + key.replace("_", "__").replace(".", "_"): value
        for key, value in SETTINGS.items()
    }
    environment = dict(SERVICE["environment"])
    del environment["NEO4J_AUTH"]

    assert environment == expected
    assert SERVICE["image"] == f"neo4j:{DEFAULT_RELEASE}-community"


def test_the_container_is_private_and_keeps_its_data():
    assert all(port.startswith("127.0.0.1:") for port in SERVICE["ports"])
    assert SERVICE["environment"]["NEO4J_AUTH"].startswith("neo4j/${NEO4J_PASSWORD:?")
    assert SERVICE["volumes"] == [f"{name}:/data" for name in COMPOSE["volumes"]]
    assert SERVICE["healthcheck"]["test"]
