import secrets
from contextlib import ExitStack
from dataclasses import dataclass
from io import BytesIO
from itertools import count

import pytest
from PIL import Image, ImageDraw

from tests.api.serving import Served, new_view
from tests.product import Viewcone, Worker
from tests.servers import MinioServer, RedisServer
from viewcone import Client
from viewcone.shared.feedback.copies import kept_copy
from viewcone.shared.upkeep.export import copy_store

ORIGIN = "https://guide.example.org"


@dataclass
class Deployment:
    """The trained town on Redis and MinIO, with one worker and two servers."""

    viewcone: Viewcone
    roomy: Served
    # Its inbox holds little, and briefly, and it takes little feedback.
    tight: Served

    def apps(self):
        """One new app's key, at each server."""
        key = self.roomy.admin.new_app(per_minute=10**6).key
        return Client(self.roomy.address, key), Client(self.tight.address, key)

    @property
    def curator(self):
        return Client(self.roomy.address, self.roomy.admin.key)


@pytest.fixture(scope="session")
def deployment(trained_once, town, tmp_path_factory):
    folder = tmp_path_factory.mktemp("field")
    with ExitStack() as stack:
        redis = stack.enter_context(RedisServer(folder / "servers"))
        minio = stack.enter_context(MinioServer(folder / "servers"))
        cluster = Viewcone.on_servers(redis, minio, VIEWCONE_API_KEY=secrets.token_hex(16))
        copy_store(trained_once.store().backend, cluster.store().backend)
        stack.enter_context(Worker(cluster, folder / "worker", "--concurrency", 1))
        key = {"VIEWCONE_API_KEY": cluster.variables["VIEWCONE_API_KEY"]}
        roomy = Served(
            cluster, folder, VIEWCONE_ORIGINS=f"{ORIGIN.upper()}:443/, http://localhost:3000", **key
        )
        tight = Served(
            cluster,
            folder / "worker",
            VIEWCONE_INBOX_MB=str(2.5 * len(kept_copy(new_view(town).read_bytes())) / 1e6),
            VIEWCONE_INBOX_DAYS="2",
            VIEWCONE_FEEDBACK_PER_MINUTE="6",
            VIEWCONE_KEEP_QUERIES=str(folder / "kept"),
            **key,
        )
        yield Deployment(cluster, stack.enter_context(roomy), stack.enter_context(tight))
        assert "Traceback" not in roomy.log.read_text() + tight.log.read_text()


@pytest.fixture(scope="session")
def another_file():
    """The same view and tags, as a photo that no one has sent yet."""
    numbers = count()

    def marked(path):
        picture = Image.open(path)
        ImageDraw.Draw(picture).text((0, 0), str(next(numbers)), "black")
        picture.save(photo := BytesIO(), "JPEG", quality=95, exif=picture.getexif())
        return photo.getvalue()

    return marked
