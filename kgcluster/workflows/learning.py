"""The label learner, on the user's own examples."""

from collections.abc import Sequence

from kgcluster.graph.features.options import FeatureOptions
from kgcluster.results.labels import Label
from kgcluster.workflows.base import Workflow
from kgcluster.workflows.entity_lists import EntityList, Names


class Learning(Workflow):
    def learn(
        self,
        positive: EntityList,
        negative: EntityList | None = None,
        *,
        among: str | None = None,
        name: str = "learned",
        learner: str = "search",
        only: Sequence[str] = (),
        exclude: Sequence[str] = (),
        depth: int = 1,
        paths: Sequence[str] = (),
        under: Sequence[str] = (),
        slim: str | None = None,
        hierarchies: Sequence[str] = (),
        asserted_only: bool = False,
    ) -> Label:
        """A short description that is true of the positive examples and false of the negative.

        Each is a file, or a list of names. Without negative examples, all other entities of the
        class `among` serve. That class is by default one that all the examples share. `name` is
        the head of the rule. Neo4j computes the precision and recall, on the examples.
        """
        from kgcluster.workflows.examples import label_examples
        from kgcluster.workflows.learners import check_learner

        check_learner(learner)
        options = FeatureOptions(only, exclude, depth, paths, under, slim)
        given = Names.of(positive, "The list of positive examples")
        denied = None if negative is None else Names.of(negative, "The list of negative examples")
        with self._knowledge(hierarchies, asserted_only) as knowledge:
            return label_examples(knowledge, given, denied, among, options, name, learner)
