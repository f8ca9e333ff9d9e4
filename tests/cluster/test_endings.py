"""Workers tell those who wait that a job has ended, so that nobody has to poll fast."""

from tests.product import Viewcone, Worker, until
from viewcone.workers.liveness import Liveness


def test_a_listener_hears_of_a_jobs_end_even_after_redis_was_away(redis_server, town, tmp_path):
    cluster = Viewcone.embedded(tmp_path / "store", VIEWCONE_BROKER=redis_server.url)
    liveness, heard = Liveness(cluster.settings, cluster.store().id), []

    def is_listening():
        liveness.tell_of_end("a probe")
        return heard

    with liveness.hearing_of_ends(heard.append):
        redis_server.stop()
        redis_server.start()
        until(is_listening)
        with Worker(cluster, tmp_path / "worker", "--concurrency", 1):
            photo = next(town.glob("train/*/*"))
            [report] = cluster.json("ingest", photo, "--landmark", "Hall")
            until(lambda: report["job"] in heard)
    assert set(heard) == {"a probe", report["job"]}
