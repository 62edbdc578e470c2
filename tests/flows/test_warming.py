import time

import pytest
from distributed import Client, LocalCluster, get_worker

from support.commands import wait_for
from wdw_core.ingest.stages import Look, Parse
from wdw_tasks.cluster import Cluster
from wdw_tasks.fan_out import fan_out
from wdw_tasks.warming import submit_to_warm_worker


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **options) as local,
        Client(local) as client,
    ):
        cluster = Cluster(client)
        cluster.warm_ups = {stage: cluster.submit(time.sleep, 0.2) for stage in (Look, Parse)}
        cluster.gather(list(cluster.warm_ups.values()))
        yield cluster


def test_each_stage_goes_to_the_worker_that_warmed_up_for_it(cluster):
    used = {
        stage: {
            submit_to_warm_worker(cluster, stage, lambda: get_worker().address).result() for _ in range(4)
        }
        for stage in (Look, Parse)
    }
    assert used == {
        stage: set(cluster.client.who_has([done])[done.key]) for stage, done in cluster.warm_ups.items()
    }


class FinishedStage:
    def plan(self):
        return 0


def test_a_finished_stage_lets_go_of_its_warm_up(cluster):
    cluster.warm_ups[FinishedStage] = cluster.submit(time.sleep, 0)
    key, known = cluster.warm_ups[FinishedStage].key, cluster.client.cluster.scheduler.tasks
    wait_for(lambda: key in known)
    fan_out(cluster, FinishedStage())
    wait_for(lambda: key not in known)


def test_a_task_for_a_warm_worker_outlives_all_workers(cluster):
    waiting = submit_to_warm_worker(cluster, Look, time.sleep, 1)
    cluster.client.cluster.scale(0)
    wait_for(lambda: not cluster.client.nthreads())
    assert not waiting.done()
    cluster.client.cluster.scale(1)
    assert waiting.result(timeout=30) is None
