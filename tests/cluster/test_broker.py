"""What VIEWCONE_BROKER may be, and what else may use the same Redis."""

import subprocess

import pytest
import redis

from tests.product import Viewcone, Worker
from tests.servers import HOST, RedisServer, free_port, require


@pytest.fixture
def ingest(town):
    return "ingest", min(town.glob("train/*/*")), "--landmark", "Hall"


class TlsRedis(RedisServer):
    """It takes TLS on a second port, with a certificate for 127.0.0.1 that it signed itself."""

    def __init__(self, folder):
        super().__init__(folder)
        self.tls_port, self.certificate, key = free_port(), folder / "cert.pem", folder / "key.pem"
        request = "req -x509 -nodes -newkey rsa:2048 -subj /CN=redis -addext subjectAltName=IP:"
        files = ["-keyout", key, "-out", self.certificate]
        command = [require("openssl"), *(request + HOST).split(), *files]
        subprocess.run(command, check=True, capture_output=True)
        self.options = ["--tls-port", str(self.tls_port), "--tls-auth-clients", "no"]
        self.options += ["--tls-cert-file", self.certificate, "--tls-key-file", key]


def test_tls_works_and_certificates_are_checked(ingest, tmp_path):
    def through(host, query=""):
        broker = f"rediss://{host}:{server.tls_port}/0{query}"
        return Viewcone.embedded(tmp_path / "store", VIEWCONE_BROKER=broker)

    with TlsRedis(tmp_path) as server:
        trusting = f"?ssl_ca_certs={server.certificate}"
        with Worker(through(HOST, trusting), tmp_path / "worker", "--concurrency", 1) as worker:
            worker.wait_until_ready()
            assert through(HOST, trusting).json(*ingest)[0]["added"] == 1
        assert "insecure" not in worker.log.read_text()
        assert "self-signed" in through(HOST).run(*ingest, status=1).stderr
        assert "mismatch" in through("localhost", trusting).run(*ingest, status=1).stderr
    assert len(through(HOST).json("jobs")) == 1


@pytest.mark.parametrize(
    ("broker", "cause"),
    [
        ("amqp://{}", "must look like"),
        ("redis://{}/first", "must look like"),
        ("redis://{}/0?ssl_ca_certs=ca.pem", "takes no 'ssl_ca_certs'"),
        ("redis://{}/0?socket_timeout=9", "takes no 'socket_timeout'"),
        ("rediss://{}/0?ssl_cert_reqs=requierd", "is 'required' or 'none'"),
    ],
)
def test_an_address_that_cannot_work_is_refused_before_any_job(
    broker, cause, redis_server, ingest, tmp_path
):
    broker = broker.format(f"{HOST}:{redis_server.port}")
    viewcone = Viewcone.embedded(tmp_path / "store", VIEWCONE_BROKER=broker)
    assert cause in viewcone.run(*ingest, status=1).stderr
    assert not viewcone.json("jobs")


def test_another_programs_celery_settings_are_ignored(redis_server, ingest, tmp_path):
    theirs = redis_server.url.removesuffix("0") + "5"
    names = ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND")
    variables = {f"CELERY_{name}": theirs for name in names}
    viewcone = Viewcone.embedded(tmp_path / "store", VIEWCONE_BROKER=redis_server.url, **variables)
    with Worker(viewcone, tmp_path / "worker", "--concurrency", 1):
        assert viewcone.json(*ingest)[0]["added"] == 1
    assert not redis.Redis.from_url(theirs).keys()


def test_a_worker_takes_nothing_of_another_store_on_its_database(redis_server, ingest, tmp_path):
    # With a reconciler that never steps in, a swallowed message would stay lost.
    variables = {"VIEWCONE_BROKER": redis_server.url, "VIEWCONE_STALL_SECONDS": "3600"}
    first, second = (Viewcone.embedded(tmp_path / name, **variables) for name in "ab")
    [waiting] = second.json(*ingest, "--detach")
    with Worker(first, tmp_path / "first", "--concurrency", 1):
        assert first.json(*ingest)[0]["added"] == 1
    with Worker(second, tmp_path / "second", "--concurrency", 1):
        assert second.json("jobs", "wait", waiting["job"], timeout=90)[0]["added"] == 1
