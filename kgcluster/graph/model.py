"""The names by which kgcluster recognises what it added to a graph.

Each of our nodes has one of `OWN_LABELS`. Each of our relationships joins two of our nodes, or has
a type that starts with `KG_` or `INFERRED_` and ends at one of our nodes or carries `_sources`
or `_inferred`. docs/graph-model.md describes every shape.
"""

FORMAT_VERSION = 1

META = "KgMeta"
SOURCE = "KgSource"
NAME = "KgName"
ENTITY = "KgEntity"
FACT = "KgFact"
CLASS = "KgClass"
DERIVATION = "KgDerivation"
RUN = "KgRun"
CLUSTER = "KgCluster"
CONCEPT = "KgConcept"
BLOB = "KgBlob"
DRAFT = "KgDraft"
PREDICTION = "KgPrediction"

BOOKKEEPING_LABELS = (
    *(META, SOURCE, NAME, FACT, CLASS, DERIVATION),
    *(RUN, CLUSTER, CONCEPT, BLOB, DRAFT, PREDICTION),
)
OWN_LABELS = (ENTITY, *BOOKKEEPING_LABELS)

OWN_PREFIX = "KG_"
INFERRED_PREFIX = "INFERRED_"
INFERRED_KEY = "_inferred"
LINK_KEYS = ("_sources", INFERRED_KEY)
"""Properties of our own links that hold no predicate."""
ENTITY_KEYS = ("id", "name", "_key", "_aliases", "_sources", "_said")
"""Properties of a loaded node that hold no predicate."""


def argument_type(position: int) -> str:
    """The link from a fact node to the entity at this position, counted from 0."""
    return f"{OWN_PREFIX}ARG{position + 1}"


def argument_key(position: int) -> str:
    """The property of a fact node that holds the value at this position, counted from 0."""
    return f"arg{position + 1}"


def argument_name(position: int, kind: str) -> str:
    """Whichever of the two holds an argument of this kind: `n` for a node, `v` for a value."""
    return argument_type(position) if kind == "n" else argument_key(position)
