"""What the labels, relationship types and keys of an existing graph stand for.

In a plain property graph each is its own name. n10s and rdflib-neo4j shorten IRIs in several ways.
"""

from dataclasses import dataclass, field
from typing import Any

from kgcluster.logic import ontology
from kgcluster.logic.terms import is_iri, local_name
from kgcluster.logic.vocabulary import OWL, RDF, RDFS, SKOS

N10S_BOOKKEEPING = ("_GraphConfig", "_NsPrefDef", "_MapDef", "_MapNs", "_n10sValidatorConfig")
N10S = "neo4j://graph.schema#"
"""The namespace of what n10s.onto.import and n10s.skos.import write."""

RESTRICTION_LINKS = {
    N10S + "SCO_RESTRICTION": "subClassOf",
    N10S + "EQC_RESTRICTION": "equivalentClass",
}
CHARACTERISTICS_KEY = N10S + "propCharacteristics"

_FIXED_PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "skos": SKOS, "n4sch": N10S}
_IGNORE, _MAP = 2, 3

# The setting that renames it, its default name, and what it means.
_SIMPLIFIED = [
    ("_classLabel", "Class", OWL + "Class"),
    ("_objectPropertyLabel", "Relationship", OWL + "ObjectProperty"),
    ("_dataTypePropertyLabel", "Property", OWL + "DatatypeProperty"),
    ("_subClassOfRel", "SCO", RDFS + "subClassOf"),
    ("_subPropertyOfRel", "SPO", RDFS + "subPropertyOf"),
    ("_equivalentClassRel", "EQC", OWL + "equivalentClass"),
    ("_domainRel", "DOMAIN", RDFS + "domain"),
    ("_rangeRel", "RANGE", RDFS + "range"),
    ("_relatedConceptRel", "RELATED", SKOS + "related"),
    ("", "label", RDFS + "label"),
    ("", "comment", RDFS + "comment"),
]
_VOCABULARY = [
    *ontology.RELATIONS,
    *ontology.KINDS,
    *RESTRICTION_LINKS,
    CHARACTERISTICS_KEY,
    RDF + "type",
    OWL + "Class",
    *(
        OWL + name
        for name in [
            "Thing",
            "NamedIndividual",
            "Ontology",
            "Restriction",
            "sameAs",
            "differentFrom",
        ]
    ),
    *(SKOS + name for name in ["broader", "narrower", "related", "prefLabel", "altLabel"]),
]


@dataclass(frozen=True)
class Dialect:
    is_rdf: bool = False
    changes_case: bool = False
    prefixes: dict[str, str] = field(default_factory=dict)
    meanings: dict[str, str] = field(default_factory=dict)

    @classmethod
    def for_rdf(
        cls,
        config: dict[str, Any] | None,
        prefixes: dict[str, str] | None,
        mappings: list[list[str]],
    ) -> "Dialect":
        """From n10s's settings. rdflib-neo4j leaves none, so its names may take any form."""
        settings = config or {}
        base = settings.get("_baseSchemaNamespace", N10S)
        simplified = {settings.get(key, name): iri for key, name, iri in _SIMPLIFIED}
        meanings = {base + name: iri for name, iri in simplified.items()}
        meanings |= {
            base + local_name(iri): iri for iri in (*RESTRICTION_LINKS, CHARACTERISTICS_KEY)
        }
        changes_case = False
        if config is None or config.get("_handleVocabUris") in (_IGNORE, _MAP):
            changes_case = bool(settings.get("_applyNeo4jNaming"))
            bare = {local_name(iri): iri for iri in _VOCABULARY} | simplified
            meanings |= bare | ({n.upper(): iri for n, iri in bare.items()} if changes_case else {})
            meanings |= {mapping[0]: mapping[1] for mapping in mappings}
        known = (
            _FIXED_PREFIXES | {settings.get("_baseSchemaPrefix", "n4sch"): base} | (prefixes or {})
        )
        return cls(True, changes_case, known, meanings)

    def name(self, token: str) -> str:
        """The predicate's name: its IRI where that can be told."""
        prefix, shortened, local = token.partition("__")
        if self.is_rdf and shortened and local and not is_iri(token):
            token = self.prefixes.get(prefix, "") + local
        return self.meanings.get(token, token)

    def hides(self, token: str) -> bool:
        return self.is_rdf and token in ("Resource", "uri", "_IN", *N10S_BOOKKEEPING)
