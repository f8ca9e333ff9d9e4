"""A folder and a real MinIO keep the same promises."""

import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from tests.servers import MinioServer
from viewcone.shared.errors import BadInputError, UnavailableError
from viewcone.shared.settings import Settings
from viewcone.shared.store import keys
from viewcone.shared.store.backend import LEASE_S
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.leases import lease
from viewcone.shared.store.mutable_record import MutableRecord
from viewcone.shared.store.store import Store, open_store


class Count(BaseModel):
    by: list[str] = []


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    with MinioServer(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    if request.param == "folder":
        return open_store(Settings(store=str(tmp_path / "store")))
    environment = request.getfixturevalue("minio").environment
    return open_store(Settings(store=f"s3://made-on-use/{secrets.token_hex(4)}", **environment))


def add(store, record, name):
    record.change(store, lambda count: (Count(by=[*count.by, name]), None))


def test_objects_are_stored_listed_and_deleted(store):
    backend = store.backend
    assert (backend.get("a/b/c"), backend.version("a/b/c")) == (None, None)
    for key in ("a/b/c", "a/d", "ab/e"):
        backend.put(key, key.encode())
    assert backend.get("a/b/c") == (b"a/b/c", backend.version("a/b/c"))
    assert [(entry.key, entry.size) for entry in backend.entries("a/")] == [
        ("a/b/c", 5),
        ("a/d", 3),
    ]
    backend.delete_under("a/")
    backend.delete("never/there")
    assert store.existing(["a/d", "ab/e"]) == {"ab/e"}
    assert store.existing([*(f"ab/{number}" for number in range(40)), "ab/e"]) == {"ab/e"}


def test_a_conditional_write_fails_once_the_object_has_changed(store):
    backend = store.backend
    assert backend.put_if("key", b"1", None)
    first = backend.version("key")
    assert not backend.put_if("key", b"2", None)
    assert backend.put_if("key", b"3", first)
    assert not backend.put_if("key", b"4", first)
    assert backend.get("key").data == b"3"


def test_a_lease_deletes_only_until_it_runs_out(store):
    backend = store.backend
    for key in ("early", "late"):
        backend.put(key, b"")
    with lease(store) as held:
        assert backend.delete_leased("early", held)
        assert backend.delete_leased("never/there", held)
        assert not backend.delete_leased(
            "late", held._replace(modified=held.modified - LEASE_S - 2)
        )
    assert store.existing(["early", "late"]) == {"late"}
    assert store.keys_under(keys.LEASES) == []


def test_writers_that_race_lose_no_change(store):
    record = MutableRecord("records/count", Count)
    names = [str(number) for number in range(24)]
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda name: add(Store(store.backend), record, name), names))
    assert sorted(record.read(store).by, key=int) == names
    assert store.load(keys.replica(record.key), Count) == record.read(store)


@pytest.mark.parametrize("harm", [b"", b"garbage", None])
def test_a_damaged_or_missing_record_comes_back_from_its_spare(store, harm):
    record = MutableRecord("records/count", Count)
    add(store, record, "kept")
    if harm is None:
        store.backend.delete(record.key)
    else:
        store.backend.put(record.key, harm)
    assert record.read(store).by == ["kept"]


def test_a_record_with_both_copies_damaged_is_never_taken_for_an_empty_one(store):
    record = MutableRecord("records/count", Count)
    for key in (record.key, keys.replica(record.key)):
        store.backend.put(key, b"garbage")
    with pytest.raises(LostObjectError):
        add(store, record, "new")
    assert store.backend.get(record.key).data == b"garbage"


@pytest.mark.parametrize("key", ["../up", "a/../../up", "/etc/x", "a//b", "a\\b", "é", "a\n"])
def test_no_key_leaves_the_store(store, key):
    with pytest.raises(BadInputError):
        store.backend.put(key, b"")


def test_an_outage_puts_no_signed_url_in_a_log_or_an_error(tmp_path, caplog):
    with MinioServer(tmp_path) as server:
        store = open_store(Settings(store="s3://bucket", **server.environment))
    with pytest.raises(UnavailableError) as raised:
        store.backend.put_if("key", b"", None)
    assert "Signature" not in caplog.text + str(raised.value)


def test_a_wrong_secret_is_named_but_not_shown(minio):
    environment = minio.environment | {"AWS_SECRET_ACCESS_KEY": "hunter2"}
    with pytest.raises(UnavailableError, match="SignatureDoesNotMatch") as raised:
        open_store(Settings(store="s3://bucket", **environment))
    assert "hunter2" not in str(raised.value)
