"""`viewcone serve` on a free loopback port, for tests and benchmarks."""

import re
import secrets
import shutil
from pathlib import Path

import requests

from tests.product import PATIENCE_S, Viewcone, kill_tree, until


class Client:
    def __init__(self, address, key):
        self.address, self.key = address, key
        self._session = requests.Session()
        self._session.trust_env = False
        self._session.headers["Authorization"] = key and f"Bearer {key}"

    def send(self, method, path, **options):
        return self._session.request(
            method, self.address + path, **{"timeout": PATIENCE_S, **options}
        )

    def call(self, method, path, status=200, **options):
        """The reply's JSON, which must come with this status."""
        reply = self.send(method, path, **options)
        assert reply.status_code == status, reply.text
        return reply.json()

    def refusal(self, method, path, status, **options):
        """The message of an error, which must have the one shape."""
        error = self.call(method, path, status, **options)["error"]
        assert error.keys() == {"code", "status", "message"} and error["code"] == status
        return error["message"]

    def recognize(self, photo, status=200, **fields):
        files = {"photo": (photo.name, photo.read_bytes())}
        return self.call("POST", "/v1/recognize", status, files=files, data=fields)

    def ended(self, job):
        def if_ended():
            seen = self.call("GET", f"/v1/jobs/{job['id']}")
            return seen["ended_at"] and seen

        return until(if_ended)

    def run(self, path, **options):
        """Start a job, and return it once it has ended."""
        return self.ended(self.call("POST", path, 202, **options))

    def new_app(self, **fields):
        key = self.call("POST", "/v1/keys", 201, json={"name": secrets.token_hex(4), **fields})
        return Client(self.address, key["secret"])


class Served:
    def __init__(self, viewcone, folder, *arguments, **variables):
        variables = {"VIEWCONE_API_KEY": secrets.token_hex(16), **variables}
        self.viewcone = Viewcone(viewcone.variables | variables)
        self.log, self.arguments = Path(folder) / "serve.log", arguments

    def __enter__(self):
        with self.log.open("w") as log:
            self.process = self.viewcone.start(
                "serve", "--port", 0, *self.arguments, stdout=log, stderr=log
            )
        self.address = until(self._announced)[1]
        self.admin = Client(self.address, self.viewcone.variables["VIEWCONE_API_KEY"])
        return self

    def __exit__(self, *exception):
        if self.process.poll() is None:
            kill_tree(self.process)

    def _announced(self):
        assert self.process.poll() is None, self.log.read_text()
        return re.search(r"Viewcone is at (\S+)/\n", self.log.read_text())


def serving_a_copy(trained, folder, **variables):
    """A server with one process for each kind of work, on a copy of this installation's store."""
    shutil.copytree(trained.settings.store, folder / "store")
    return Served(Viewcone.embedded(folder / "store", VIEWCONE_PROCESSES="1"), folder, **variables)


def new_view(town):
    """A view of one of the town's buildings that is not in `train`. Its folder has the name."""
    return min(path for path in town.glob("test/*/*.jpg") if path.parent.name != "_unknown")
