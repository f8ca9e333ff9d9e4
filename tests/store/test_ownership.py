"""A store takes no place that is in use, and deletes nothing that it did not write."""

import http.client
import io
import stat
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from minio import Minio

from tests.curation.curator import known
from tests.product import Viewcone
from viewcone.shared.errors import BadInputError
from viewcone.shared.settings import Settings
from viewcone.shared.store.store import open_store

OWN_FILES = [
    "originals/wedding.jpg",
    "originals/2019/Café (1).jpg",
    "incoming/scan.tif",
    "models/tower.stl",
    "parts/list/screws.txt",
    "derived/notes.txt",
    "jobs/records/invoice.pdf",
    "jobs/work/plumber/quote.pdf",
    "spares/models/tower.stl",
]


def fill(folder):
    for name in OWN_FILES:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_a_folder_in_use_is_refused_as_a_store_and_as_an_export(trained, town, tmp_path):
    fill(tmp_path / "mine")
    mistaken = Viewcone.embedded(tmp_path / "mine")
    for refusal in (
        mistaken.run("store", "reclaim", status=1),
        mistaken.run("ingest", town / "train", status=1),
        trained.run("store", "export", tmp_path / "mine", status=1),
    ):
        assert "not a store, and not empty" in " ".join(refusal.stderr.split())
    assert files_in(tmp_path / "mine") == set(OWN_FILES)


def test_a_prefix_in_use_is_refused_but_its_neighbour_is_not(minio_server):
    variables = minio_server.environment
    client = Minio(
        variables["AWS_ENDPOINT_URL"].removeprefix("http://"),
        access_key=variables["AWS_ACCESS_KEY_ID"],
        secret_key=variables["AWS_SECRET_ACCESS_KEY"],
        secure=False,
    )
    client.make_bucket("shared")
    client.put_object("shared", "mine/originals/wedding.jpg", io.BytesIO(b"x"), 1)
    for place in ("s3://shared", "s3://shared/mine"):
        with pytest.raises(BadInputError, match="not empty"):
            open_store(Settings(store=place, **variables))
    assert open_store(Settings(store="s3://shared/min", **variables)).id


def test_a_new_volume_counts_as_empty(tmp_path):
    (tmp_path / "lost+found").mkdir()
    (tmp_path / ".DS_Store").touch()
    assert open_store(Settings(store=str(tmp_path))).id


def test_files_beside_a_store_outlast_its_upkeep(trained, town):
    folder = Path(trained.settings.store)
    fill(folder)
    trained.run("store", "check")
    trained.run("store", "reclaim")
    trained.run("photos", "erase", known(town / "train")[0])
    assert files_in(folder) >= set(OWN_FILES)


@pytest.mark.parametrize("command", ["store check", "store reclaim", "photos", "jobs", "train"])
def test_a_mistyped_store_is_an_error_and_is_not_made(command, tmp_path):
    refusal = Viewcone.embedded(tmp_path / "typo").run(*command.split(), status=1)
    assert "there is no store at" in refusal.stderr
    assert not (tmp_path / "typo").exists()


def test_an_export_is_private_even_in_a_folder_that_was_not(trained, tmp_path):
    (tmp_path / "backup").mkdir(0o755)
    trained.run("store", "export", tmp_path / "backup")
    assert stat.S_IMODE((tmp_path / "backup").stat().st_mode) == 0o700


@contextmanager
def without_conditions(endpoint):
    """The address of a relay to this S3 server, which drops `If-Match` and `If-None-Match`."""

    class Relay(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            kept = {name: text for name, text in self.headers.items() if not name.startswith("If-")}
            with closing(http.client.HTTPConnection(endpoint.removeprefix("http://"))) as server:
                server.request(self.command, self.path, body, kept)
                reply = server.getresponse()
                self.send_response_only(reply.status)
                for name, text in reply.getheaders():
                    if name != "Transfer-Encoding":
                        self.send_header(name, text)
                self.end_headers()
                self.wfile.write(reply.read())

        do_GET = do_HEAD = do_PUT = do_DELETE = relay  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{relay.server_port}"
        relay.shutdown()


def test_a_server_that_ignores_conditional_writes_is_refused(minio_server):
    with without_conditions(minio_server.environment["AWS_ENDPOINT_URL"]) as address:
        variables = minio_server.environment | {"AWS_ENDPOINT_URL": address}
        with pytest.raises(BadInputError, match="ignores conditional writes"):
            open_store(Settings(store="s3://bucket", **variables))
