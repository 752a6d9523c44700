"""The bundled example: a food market whose ontology knows nothing of cuisines."""

from pathlib import Path

FILES = tuple(Path(__file__).with_name(name) for name in ("ontology.ttl", "market.ttl", "rules.dl"))
