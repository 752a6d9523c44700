"""How many links an entity has must not outweigh where they lead."""

from dataclasses import replace

import numpy as np

from kgcluster.graph.features.features import Feature
from kgcluster.graph.features.table import FeatureTable
from kgcluster.logic.concepts import Role, Some

_MUTED = 0.2


def with_degrees_muted(table: FeatureTable) -> FeatureTable:
    """Lower the weight of "at least n links" for each relation whose ends are features too.

    Half of the entities share such a count, and only a few share a neighbour, so at full weight a
    network is sorted by degree and its communities are lost. If there is no other relation, and so
    no roles to tell apart, the same goes for having a link at all.
    """
    features = table.features
    per_template = np.bincount(features.template, table.counts, len(features.templates))
    ends: dict[Role, float] = {}
    linked: dict[Role, float] = {}
    for template, bits in zip(features.templates, per_template, strict=True):
        if isinstance(template.concept, Some):
            role = template.concept.role
            if template.family in ("neighbours", "terms"):
                ends[role] = ends.get(role, 0) + bits
            elif template.family == "links":
                linked[role] = max(linked.get(role, 0), bits)
    only_relation = len({role.predicate for role in (*ends, *linked)}) == 1

    def muted(template: Feature) -> Feature:
        match template:
            case Feature(Some(role, _, at_least), "links") if at_least > 1 or only_relation:
                if ends.get(role, 0) >= linked[role]:
                    return template._replace(weight=template.weight * _MUTED)
        return template

    return replace(table, features=features.with_templates(muted))
