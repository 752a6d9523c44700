"""A real scheduler and two worker processes, all on loopback."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import distributed
import psutil
import pytest
from planted_runs import animals, assert_labels_are_queries, kind_of, linked, partition

from kgcluster import KnowledgeGraph
from kgcluster.errors import InputError


@pytest.fixture
def dask_client() -> Iterator[Any]:
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_a_sample_is_fitted_and_everyone_is_placed(graph: KnowledgeGraph) -> None:
    graph.load_text(animals(60) + "animal(ghost).", name="zoo")

    run = graph.cluster("animal", k=3, sample=45)

    assert sorted((len(g), len({*map(kind_of, g)})) for g in partition(run)) == [(60, 1)] * 3
    assert run.nothing_known["animal"].ids == ["ghost"]
    assert graph.show() == run
    assert_labels_are_queries(graph, run)
    with pytest.raises(InputError, match="--sample"):
        graph.cluster("animal", method="ihrm", sample=45)


def test_workers_give_the_local_result_though_one_is_killed(
    graph: KnowledgeGraph, dask_client: Any
) -> None:
    graph.load_text(animals(100), name="zoo")
    address = dask_client.scheduler.address
    local = graph.cluster("animal", k=3, sample=60, name="run", write=False)
    chains = graph.cluster("animal", method="ihrm", write=False)
    victim = psutil.Process(min(dask_client.run(lambda: psutil.Process().pid).values()))

    def kill_once_members_are_stored() -> bool:
        while not running.done():
            if graph.connection.read("RETURN EXISTS { ()-[:KG_MEMBER_OF]->(:KgDraft) }")[0][0]:
                victim.kill()
                return True
            time.sleep(0.005)
        return False

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(
            graph.cluster, "animal", k=3, sample=60, name="run", scheduler=address
        )
        assert kill_once_members_are_stored()
        spread = running.result()

    assert spread.clusters == local.clusters
    assert all(linked(graph.connection)[c.id] == set(c.members.ids) for c in spread.leaves)
    graph.drop("run")
    assert (
        graph.cluster("animal", method="ihrm", write=False, scheduler=address).clusters
        == chains.clusters
    )
    tasks = dask_client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.task_prefixes))
    assert len(tasks) > 1, "the chains ran on the workers too"
