from distributed import Client, LocalCluster, get_worker

from wdw_core.ingest.stages import Look, Parse
from wdw_tasks.cluster import Cluster
from wdw_tasks.warming import submit_to_warm_worker


def test_looking_and_parsing_each_keep_to_a_worker_of_their_own():
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    with (
        LocalCluster(n_workers=3, threads_per_worker=1, processes=False, **options) as local,
        Client(local) as client,
    ):
        looking, parsing = (
            {
                submit_to_warm_worker(Cluster(client), stage, lambda: get_worker().address).result()
                for _ in range(5)
            }
            for stage in (Look, Parse)
        )
    assert len(looking) == len(parsing) == 1
    assert looking != parsing
