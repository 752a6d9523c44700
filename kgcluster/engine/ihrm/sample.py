"""What a chain hands back, and the rates that follow from it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from kgcluster.engine.ihrm.domain import Domain
from kgcluster.engine.tree import Floats, Indices


@dataclass(frozen=True)
class Sample:
    """One state of a chain. Per entity type, its clusters are numbered from 0, largest first."""

    clusters: tuple[Indices, ...]
    chances: tuple[sparse.csr_array, ...]
    """Entities by clusters: p(cluster | all other entities). The rest is that of a new cluster."""
    strength: Floats
    """Per attribute, then per relation."""
    means: tuple[Floats, ...]
    """Per relation, the prior chance of each value; without values, of a link and of none."""
    alpha: Floats
    log_joint: float

    def members(self, entity_type: int) -> sparse.csr_array:
        """Entities by clusters: 1 where it is a member."""
        clusters = self.clusters[entity_type]
        rows = np.arange(len(clusters) + 1)
        return sparse.csr_array((np.ones(len(clusters)), clusters, rows))

    def chance_at_home(self, entity_type: int) -> Floats:
        """Per entity, the chance of its own cluster."""
        at_home: Floats = self.chances[entity_type].multiply(self.members(entity_type)).sum(axis=1)
        return at_home.clip(max=1)

    def block_counts(self, domain: Domain, number: int) -> Floats:
        """[value, source cluster, target cluster]: the pairs of a relation with each value.

        Without values, the pairs that are linked, then those known not to be.
        """
        relation = domain.relations[number]
        sources, targets = self.members(relation.source), self.members(relation.target)

        def per_block(pairs: Indices) -> Floats:
            counts: Floats = (sources.T @ domain.links(relation, pairs) @ targets).toarray()
            return counts

        if relation.values is None:
            links = per_block(relation.pairs)
            possible = relation.pairs_between(sources.sum(axis=0), targets.sum(axis=0))
            counts = np.stack([links, possible - links - per_block(relation.hidden)])
        else:
            counts = np.stack([per_block(pairs) for pairs in relation.pairs_by_value])
        # Within a cluster, a symmetric pair has been counted from both ends.
        return counts / (1 + np.eye(counts.shape[1])) if relation.symmetric else counts

    def block_rates(self, domain: Domain, number: int) -> Floats:
        """The posterior mean chance of each value in each block, laid out as `block_counts`."""
        prior = self.strength[number - len(domain.relations)] * self.means[number]
        counts = self.block_counts(domain, number) + prior[:, None, None]
        rates: Floats = counts / counts.sum(axis=0)
        return rates
