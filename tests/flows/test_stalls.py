"""A user's own Dask cluster that stops working."""

import time

import pytest
from distributed import Client, LocalCluster

from support.commands import wait_for
from wdw_core.errors import WdwError
from wdw_tasks.cluster import Cluster
from wdw_tasks.fan_out import _run_batches


class Stage:
    run = len


WAITS = {
    "one call": lambda cluster: cluster.run(abs, -1),
    "batches": lambda cluster: list(_run_batches(cluster, Stage, iter([range(1)] * 9))),
}


@pytest.fixture
def users():
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as local:
        yield local


@pytest.fixture
def cluster(users):
    with Client(users.scheduler_address, timeout=1) as client, (cluster := Cluster(client)).watched(1):
        yield cluster


def pause(dask_worker):
    dask_worker.status = type(dask_worker.status).paused


@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)
def test_paused_workers_end_the_wait(cluster, wait):
    cluster.client.run(pause)
    with pytest.raises(WdwError, match="paused 1 of 1 workers for lack of memory"):
        wait(cluster)


@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)
def test_losing_the_last_worker_ends_the_wait(users, cluster, wait):
    users.scale(0)
    wait_for(lambda: not cluster.client.nthreads())
    with pytest.raises(WdwError, match="no workers left"):
        wait(cluster)


def test_a_slow_task_is_waited_for_even_on_a_paused_worker(users, cluster):
    slow = cluster.submit(time.sleep, 3)
    wait_for(lambda: users.workers[0].state.executing)
    cluster.client.run(pause)
    assert cluster.gather([slow]) == [None]


def test_losing_the_scheduler_ends_the_wait(users, cluster):
    cluster.client.run(pause)
    waiting = cluster.submit(abs, -1)
    users.close()
    with pytest.raises(WdwError, match="scheduler was lost"):
        cluster.gather([waiting])
