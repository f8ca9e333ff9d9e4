"""Two tabs, driven at random through bad weather."""

import random
import time
from collections import Counter, deque
from contextlib import ExitStack, contextmanager
from itertools import count

from PIL import Image
from playwright.sync_api import TimeoutError as GoneError

from tests.api.serving import Served
from tests.product import Viewcone, Worker
from tests.servers import MinioServer, RedisServer
from tests.web.driving import SIZES, fresh, saved
from tests.web.monkey.ledger import Intent, Ledger
from tests.web.monkey.network import WEATHERS, Network
from tests.web.monkey.tab import NAMES, OUTAGE, Tab
from viewcone.shared import hashes
from viewcone.shared.feedback import inbox, senders
from viewcone.shared.feedback.answer_ids import Asked

PATIENCE_S = 90


@contextmanager
def installation(folder, on_servers=False):
    # With no weights at hand, piles are grouped without them.
    variables = {"VIEWCONE_PROCESSES": "1", "HF_HOME": str(folder), "HF_HUB_OFFLINE": "1"}
    with ExitStack() as stack:
        viewcone = Viewcone.embedded(folder / "store", **variables)
        if on_servers:
            servers = (stack.enter_context(kind(folder)) for kind in (RedisServer, MinioServer))
            viewcone = Viewcone.on_servers(*servers, VIEWCONE_CACHE=str(folder), **variables)
        server = stack.enter_context(Served(viewcone, folder))
        if on_servers:
            stack.enter_context(Worker(viewcone, folder, "--concurrency", 2))
        yield server
        assert "Traceback" not in server.log.read_text()


class Run:
    def __init__(self, browser, server, seed):
        self.chance, self.admin, self.viewcone = random.Random(seed), server.admin, server.viewcone
        self._numbers, self.recent, self.counts = count(), deque(maxlen=60), Counter()
        for name in NAMES[:4]:
            files = [("photos", (it["name"], it["buffer"])) for it in self.new_files(4)]
            self.admin.run("/v1/photos", files=files, data={"landmark": name})
        self.admin.run("/v1/models", json={"deep": False})
        self.ledger, self.tabs, self.thrown = Ledger(self.viewcone.store()), [], []
        for number in range(2):
            context = browser.new_context(**SIZES["desktop"])
            context.set_default_timeout(20_000)
            context.on("weberror", lambda thrown: self.thrown.append(thrown.error))
            self.tabs.append(Tab(context.new_page(), Network(server.address, seed + number), self))

    def new_files(self, number):
        """Synthetic. Those of one call are mostly crops of one picture, so a pile has a group."""
        files, noise = [], None
        for at in range(number):
            if at % 4 == 0 or at > 4:
                noise = Image.frombytes("L", (24, 24), self.chance.randbytes(24 * 24))
            height, width = (120 + it for it in divmod(next(self._numbers), 100))
            picture = noise.resize((220, 220), Image.Resampling.BICUBIC).crop((0, 0, width, height))
            files.append(fresh(saved(picture), f"{width}x{height}.jpg"))
        return files

    def send_to_inbox(self):
        [file] = self.new_files(1)
        label = self.chance.choice(self.admin.call("GET", "/v1/landmarks")["items"])["id"]
        self.ledger.open(Intent(None, "Sent", {file["name"].removesuffix(".jpg")}, "inbox"))
        link = senders.SentPhoto(*[hashes.photo_id(file["buffer"])] * 3)
        asked, store = Asked("", 0, "", "model", label, 500, 0), self.ledger.store
        inbox.add_photo(store, self.viewcone.settings, file["buffer"], link, asked, label)
        return file["name"]

    def go(self, steps):
        try:
            for _ in range(steps):
                self._step()
            self._calm_down()
        except BaseException as error:
            error.add_note("\n".join(map(str, self.recent)))
            raise
        finally:
            for tab in self.tabs:
                self.counts["faults"] += tab.network.faults
                tab.page.context.close()
                tab.network.shutdown()
        return self.counts

    def listen(self):
        messages = [(tab, *it) for tab in self.tabs for it in tab.take_messages()]
        self.ledger.audit()
        for tab, message, is_refusal in messages:
            self.recent.append((self.tabs.index(tab), "says", message))
            self.counts["messages"] += 1
            self.ledger.hear(tab, message)
            is_partial = message.startswith("Added 0")
            if is_partial or (is_refusal and not OUTAGE.search(message)):
                self.ledger.excuse(tab)
        assert not self.thrown, self.thrown

    def _step(self):
        tab, way = self.chance.choice(self.tabs), self.chance.random()
        if way < 0.07:
            self._calm_down()
        if way > 0.92:
            tab.network.weather = did = self.chance.choice(list(WEATHERS))
        else:
            try:
                did = tab.act()
            except GoneError:  # the control went as it was reached for
                did, tab.prepared = None, None
        self.counts["steps"] += 1
        self.counts["idle steps"] += not did
        self.recent.append((self.tabs.index(tab), tab.screen, did))
        tab.page.wait_for_timeout(60)
        self.listen()

    def _calm_down(self):
        """Once the network is back, no error is left and the screens agree with the API."""
        for tab in self.tabs:
            tab.network.weather = "calm"
        deadline, calm_looks = time.monotonic() + PATIENCE_S, 0
        while calm_looks < 2:
            self.tabs[0].page.wait_for_timeout(120)
            is_running = self.admin.call("GET", "/v1/overview")["running"]
            faults = [tab.disagreement() if tab.is_at_rest() else "restless" for tab in self.tabs]
            calm_looks = 0 if is_running or any(faults) else calm_looks + 1
            assert time.monotonic() < deadline, faults
            self.listen()
        self.counts["decisions"] += len(self.ledger.intents)
        self.counts["calms"] += 1
        self.ledger.close()
        self.recent.append("calm")
        if len(self.admin.call("GET", "/v1/landmarks")["items"]) < 3:
            self.admin.send("POST", "/v1/landmarks", json={"name": self.chance.choice(NAMES)})
