"""The main job."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from os import PathLike, fspath
from typing import Literal, Unpack, cast

from kgcluster.errors import InputError, ReadOnlyError
from kgcluster.results.runs import Run
from kgcluster.workflows.base import Workflow
from kgcluster.workflows.entity_lists import EntityList, narrowed
from kgcluster.workflows.methods import DEFAULT_METHOD, Options, family_of

File = str | PathLike[str]


class Clustering(Workflow):
    def cluster(
        self,
        *classes: str,
        method: str = DEFAULT_METHOD,
        seed: int = 0,
        name: str | None = None,
        write: bool = True,
        output: File | None = None,
        where: str | None = None,
        entities: EntityList | None = None,
        hierarchies: Sequence[str] = (),
        asserted_only: bool = False,
        only: Sequence[str] = (),
        exclude: Sequence[str] = (),
        depth: int = 1,
        paths: Sequence[str] = (),
        under: Sequence[str] = (),
        slim: str | None = None,
        committee: File | None = None,
        optimise: int | None = None,
        optimiser: Literal["anneal", "genetic"] = "anneal",
        save_committee: File | None = None,
        learner: str = "search",
        sample: int | None = None,
        scheduler: str | None = None,
        **options: Unpack[Options],
    ) -> Run:
        """Find the groups in some classes, label them, and store the run in the graph.

        A class may also be an ontology term, a stored cluster or a goal in X. `options` are the
        method's own, such as `k`. With `write=False`, only read transactions are sent.
        docs/clusters.md explains the rest.
        """
        from kgcluster.graph.features.options import FeatureOptions
        from kgcluster.graph.runs.store import RunStore
        from kgcluster.workflows.committees import CommitteeChoice
        from kgcluster.workflows.learners import check_learner
        from kgcluster.workflows.runs.making import make_run
        from kgcluster.workflows.runs.request import Request, run_name
        from kgcluster.workflows.runs.workers import Workers

        listed_in = fspath(entities) if isinstance(entities, str | PathLike) else "a list"
        request = Request(
            classes=tuple(dict.fromkeys(classes)),
            method=method,
            seed=seed,
            where=where,
            entities=None if entities is None else listed_in,
            hierarchies=(hierarchies,) if isinstance(hierarchies, str) else tuple(hierarchies),
            asserted_only=asserted_only,
            learner=learner,
            committee=None if committee is None else fspath(committee),
            optimise=optimise,
            optimiser=optimiser,
            sample=sample,
            features=FeatureOptions(only, exclude, depth, paths, under, slim),
            method_options=cast(Options, {k: v for k, v in options.items() if v is not None}),
        )
        family_of(method, request.method_options)
        check_learner(learner)
        if save_committee is not None and len(request.classes) > 1:
            raise InputError("--save-committee saves the features of one class. Name only one.")
        choice = CommitteeChoice(committee, optimise, optimiser, save_committee)
        if output is not None:
            from kgcluster.report.saving import check_saving, save_run

            check_saving(output)
        if scheduler is not None and sample is not None and self._opener() is None:
            raise InputError("Workers cannot share your driver. Open the graph by its URI.")
        connection = self.connection
        if name is not None:
            run_name(name, classes, RunStore(connection).names() if write else [])
        with (
            Workers.at(scheduler, self._opener()) as workers,
            nullcontext() if write else connection.without_writes(),
            self._knowledge(request.hierarchies, asserted_only) as knowledge,
        ):
            if write and connection.read_only:
                raise ReadOnlyError(
                    "This account may not write. Use --no-write, and --output to save the run."
                )
            scopes = [
                narrowed(knowledge, knowledge.scope(one, where), entities)
                for one in request.classes
            ]
            run = make_run(knowledge, request, scopes, choice, name, workers)
        if output is not None:
            save_run(run, output)
        return run

    def _opener(self) -> "partial[Workflow] | None":
        """How a worker reaches this graph. It takes the password from its own environment."""
        if self.store is not None:
            return partial(Workflow, store=str(self.store.path), database=self._database)
        if self._uri:
            return partial(Workflow, self._uri, self._username, database=self._database)
        return None
