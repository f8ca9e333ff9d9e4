"""A real MinIO behind a slow or unreliable link, and with the credentials that clouds give."""

import os
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest
from minio.credentials import AssumeRoleProvider

from tests.relay import Relay
from tests.servers import HOST, MinioServer
from viewcone.shared.errors import BadInputError, UnavailableError
from viewcone.shared.settings import read_settings
from viewcone.shared.store.s3 import S3Backend


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    with MinioServer(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture
def link(minio):
    with Relay(minio.port) as relay:
        yield relay


@pytest.fixture
def connect(minio, link, monkeypatch):
    def connect(**variables):
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        through_link = {"AWS_ENDPOINT_URL": f"http://{HOST}:{link.port}"}
        for name, value in (minio.environment | through_link | variables).items():
            monkeypatch.setenv(name, value)
        backend = S3Backend(f"s3://bucket-{secrets.token_hex(4)}", read_settings())
        backend.prepare()
        return backend

    return connect


def test_four_photos_at_once_go_up_a_20_mbit_link(connect, link, monkeypatch):
    monkeypatch.setattr("viewcone.shared.store.s3.SILENCE_S", 2, raising=False)
    backend, photo = connect(), os.urandom(3_600_000)
    link.bytes_per_s = 20e6 / 8
    with ThreadPoolExecutor(4) as threads:
        plain = [threads.submit(backend.put, key, photo) for key in "ab"]
        conditional = [threads.submit(backend.put_if, key, photo, None) for key in "cd"]
    assert [each.result() for each in plain + conditional] == [None, None, True, True]
    assert all(backend.get(key).data == photo for key in "abcd")
    assert sum(request.startswith(b"PUT") for request in link.requests) == 1 + 4


@pytest.mark.parametrize("size", [0, 20 << 20])
def test_an_object_of_any_size_is_one_request(connect, link, size):
    backend, data = connect(), os.urandom(size)
    link.requests.clear()
    backend.put("plain", data)
    assert backend.put_if("conditional", data, None)
    assert sum(b"?location" not in request for request in link.requests) == 2
    assert backend.get("plain").data == backend.get("conditional").data == data


def test_every_kind_of_request_outlasts_slow_down(connect, link):
    link.refusals = 2
    backend = connect()
    for request, outcome in [
        (lambda: backend.put("a", b"1"), None),
        (lambda: backend.put_if("b", b"2", None), True),
        (lambda: backend.put_if("b", b"3", None), False),
        (lambda: backend.get("a").data, b"1"),
        (lambda: backend.version("none"), None),
        (lambda: backend.delete("a"), None),
        (lambda: [entry.key for entry in backend.entries("")], ["b"]),
    ]:
        link.refusals = 2
        assert request() == outcome
        assert link.refusals == 0


def test_a_server_that_never_stops_refusing_is_quoted(connect, link, monkeypatch):
    backend = connect()
    backend.put("a", b"1")
    monkeypatch.setattr("urllib3.Retry.sleep", lambda *_: None)
    link.refusals = 100
    with pytest.raises(UnavailableError, match="SlowDown"):
        backend.get("a")
    with pytest.raises(UnavailableError, match="answered 503"):
        backend.version("a")
    with pytest.raises(UnavailableError, match="answered 503"):
        backend.put_if("b", b"2", None)


def test_a_reply_that_breaks_off_is_asked_for_again(connect, link):
    backend, data = connect(), os.urandom(1 << 20)
    backend.put("a", data)
    link.breaks = 1
    assert backend.get("a").data == data
    link.breaks = 1
    assert backend.put_if("b", b"its own first write", None)


def test_temporary_keys_work(connect, minio):
    keys = AssumeRoleProvider(
        sts_endpoint=f"http://{minio.endpoint}",
        access_key=minio.access_key,
        secret_key=minio.secret_key,
        region="us-east-1",
    ).retrieve()
    backend = connect(
        AWS_ACCESS_KEY_ID=keys.access_key,
        AWS_SECRET_ACCESS_KEY=keys.secret_key,
        AWS_SESSION_TOKEN=keys.session_token,
    )
    assert backend.put_if("a", b"1", None)
    assert backend.get("a").data == b"1"


def test_without_keys_nobody_is_asked_for_any(connect, link):
    with pytest.raises(BadInputError, match="needs AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID"):
        connect(AWS_ACCESS_KEY_ID="", AWS_SECRET_ACCESS_KEY="")
    assert not link.requests


@pytest.mark.parametrize("variable", ["AWS_REGION", "AWS_DEFAULT_REGION"])
def test_requests_are_signed_for_the_region(connect, link, variable):
    backend = connect(**{variable: "eu-north-1"})
    assert backend.put_if("a", b"1", None)
    assert all(b"eu-north-1" in request for request in link.requests)


def test_a_region_that_cannot_be_one_is_named(monkeypatch):
    monkeypatch.setenv("AWS_REGION", "EU (Stockholm)")
    with pytest.raises(BadInputError, match=r"^AWS_REGION=EU"):
        read_settings()
