"""`ihrm` and `hrm`, as the clustering workflow sees them."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from kgcluster.engine.distances import medoids
from kgcluster.engine.ihrm import placing
from kgcluster.engine.ihrm.domain import Domain
from kgcluster.engine.ihrm.options import IHRMOptions
from kgcluster.engine.ihrm.sample import Sample
from kgcluster.engine.measures import stability
from kgcluster.engine.tree import Decision, Indices, Model, Reason, Tree
from kgcluster.graph.features.table import FeatureTable
from kgcluster.workflows.methods import Fitted, Job, NodeBlock, Placed
from kgcluster.workflows.relational.attributes import role_of
from kgcluster.workflows.relational.links import Link
from kgcluster.workflows.relational.schema import Schema, read_domain, states_of

_OWN = frozenset(field.name for field in fields(IHRMOptions))
OPTIONS = {"ihrm": _OWN | {"k"}, "hrm": _OWN | {"k"}}
_MOST_BLOCKS = 20_000


def fit(job: Job) -> Fitted:
    """Cluster all the classes jointly."""
    from kgcluster.engine.ihrm.fitting import Sampler  # loads numba, which `why` does not need
    from kgcluster.engine.ihrm.verdict import verdict

    options, tables = _options(job), [population.table for population in job.populations]
    states = states_of(job.method, job.options.get("k"), len(tables))
    schema, domain = read_domain(job.knowledge, tables, options)
    (best, *others), _, notes = verdict(Sampler(domain, options, states), job.seed)
    members = [best.members(own) for own in range(len(tables))]
    trees, models, soft = [], [], []
    for own, (table, model) in enumerate(zip(tables, schema.to_models(), strict=True)):
        clusters, chances = best.clusters[own], best.chances[own]
        tree = Tree.flat(clusters, medoids(table.matrix, clusters), best.chance_at_home(own))
        if others:
            tree.measures["stability"] = stability(tree, [_bare(p.clusters[own]) for p in others])
        trees.append(tree)
        soft.append(hstack([csr_array((len(table), _first_node(best, own))), chances], "csr"))
        links = np.arange(len(_link_features(schema, domain, best, own))) + len(table.features)
        model["origins"] = np.append(schema.groupings[own].origins, links)
        model |= placing.fitted_rates(domain, options, best, own)
        models.append(model | placing.observed(domain, options, members, own))
    blocks = sorted(_blocks(schema, domain, best), key=lambda block: -block.links)[:_MOST_BLOCKS]
    link_features = [_link_features(schema, domain, best, own) for own in range(len(tables))]
    return Fitted(trees, models, soft, blocks, [*_readings(schema, tables), *notes], link_features)


def place(job: Job, models: Sequence[Model], settled: Sequence[Indices]) -> Placed:
    """Links between two newcomers count from the second round on, when both have a cluster."""
    options, tables = _options(job), [population.table for population in job.populations]
    domain = Schema.from_models(models).domain_now(job.knowledge, tables)
    widths = [len(model["weights"]) - 1 for model in models]
    fixed = [
        np.where(s >= 0, s - (width > 1), -1) for s, width in zip(settled, widths, strict=True)
    ]
    clusters = fixed
    for _ in range(3 if domain.relations else 1):
        members = list(map(_members, clusters, widths))
        models = [
            m | placing.observed(domain, options, members, own) for own, m in enumerate(models)
        ]
        placements = list(map(placing.place, models))
        clusters = [
            np.where(old >= 0, old, new.leaf) for old, new in zip(fixed, placements, strict=True)
        ]
    as_nodes = (
        p._replace(leaf=p.leaf + (width > 1)) for p, width in zip(placements, widths, strict=True)
    )
    return Placed(list(as_nodes), models)


def explain(model: Model, features: csr_array, row: int, leaf: int) -> list[Decision]:
    if leaf == 0:
        return []
    decision = placing.explain(model, row, leaf - 1)
    reasons: dict[int, Reason] = {}
    for column, present, strength in decision.reasons:
        origin = int(model["origins"][column])
        feature = max(origin, ~origin)
        reasons.setdefault(feature, Reason(feature, present == (origin >= 0), strength))
    return [
        decision._replace(
            node=leaf, runner_up=decision.runner_up + 1, reasons=tuple(reasons.values())
        )
    ]


def _options(job: Job) -> IHRMOptions:
    given: dict[str, Any] = {name: value for name, value in job.options.items() if name in _OWN}
    return IHRMOptions(**given)


def _first_node(sample: Sample, own: int) -> int:
    """The tree node of cluster 0: a lone cluster is the root itself."""
    return int(sample.clusters[own].any())


def _bare(clusters: Indices) -> Tree:
    return Tree.flat(clusters, np.zeros(clusters.max() + 2, np.int64), np.zeros(len(clusters)))


def _members(clusters: Indices, width: int) -> csr_array:
    rows = np.flatnonzero(clusters >= 0)
    return csr_array((np.ones(len(rows)), (rows, clusters[rows])), shape=(len(clusters), width))


def _blocks(schema: Schema, domain: Domain, sample: Sample) -> Iterator[NodeBlock]:
    """The blocks that hold a link, each with its chance of one, or with its likeliest value."""
    for number, link in enumerate(schema.links):
        counts, rates = sample.block_counts(domain, number), sample.block_rates(domain, number)
        links = counts[0] if link.levels is None else counts.sum(axis=0)
        names = link.levels.names if link.levels else None
        source, target = link.types
        for a, b in np.argwhere(np.triu(links) if link.symmetric else links).tolist():
            level = int(rates[:, a, b].argmax()) if names else 0
            yield NodeBlock(
                _name(link),
                (source, a + _first_node(sample, source)),
                (target, b + _first_node(sample, target)),
                float(rates[level, a, b]),
                int(links[a, b]),
                names[level] if names else None,
            )


def _link_features(schema: Schema, domain: Domain, sample: Sample, own: int) -> list[str]:
    texts: list[str] = []
    for columns in placing.link_columns(domain, own):
        link, far = schema.links[columns.relation], columns.far_type
        value = (
            f" ({link.key or 'value'} {link.levels.names[columns.value]})" if link.levels else ""
        )
        way = "with" if link.symmetric else "from" if columns.incoming else "to"
        nodes = np.arange(sample.clusters[far].max() + 1) + _first_node(sample, far)
        texts += (f"linked {way} {{{far}:{node}}} by {link.title}{value}" for node in nodes)
    return texts


def _name(link: Link) -> str:
    return f"{link.title} {link.key}".strip()


def _readings(schema: Schema, tables: Sequence[FeatureTable]) -> Iterator[str]:
    """What was assumed about the links, where the user might assume otherwise."""
    bare = {link.title for link in schema.links if link.levels is None}
    if rated := sorted({link.title for link in schema.links} - bare):
        yield (
            f"Where there is no {' or '.join(rated)} link, its value counts as unknown. "
            "--absent no also clusters by who has one."
        )
    roles = (role_of(feature) for table in tables for feature in table.features.templates)
    valued = {role.title for role in roles if role is not None and role.key}
    if outward := sorted(valued - {link.title for link in schema.links}):
        yield (
            f"To use the value of each {' or '.join(outward)} link, also name the class at its "
            "other end."
        )
    if undirected := sorted({link.title for link in schema.links if link.symmetric}):
        yield f"Links read as having no direction: {', '.join(undirected)}."
