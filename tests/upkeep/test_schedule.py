from tests.product import until
from viewcone.shared.settings import Settings
from viewcone.shared.store import keys
from viewcone.workers.cluster import ClusterEngine
from viewcone.workers.reconciler import Reconciler

UNUSED = keys.original("0" * 32)


def test_one_worker_reclaims_in_each_period_and_none_unless_asked(store, redis_server):
    def reclaims(hours):
        settings = Settings(broker=redis_server.url, reclaim_hours=hours)
        store.backend.put(UNUSED, b"left behind")
        Reconciler(settings, store, ClusterEngine(settings, store)).reclaim()
        return not store.has(UNUSED)

    assert [reclaims(None), reclaims(24), reclaims(24)] == [False, True, False]
    assert reclaims(0.0001)
    until(lambda: reclaims(0.0001), 30)
