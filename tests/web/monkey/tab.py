"""One curator's tab: what can be done on each of its screens, and what each should show."""

import json
import re

from tests.web.driving import control, go
from tests.web.monkey.ledger import ANYWHERE, OUT, Intent

NAMES = "Abbey", "Barn", "Chapel", "Dock", "Exchange", "Forge"
SCREENS = "landmark", "landmark", "photos", "label", "label", "inbox", "inbox", "changes"
SCREENS += "landmarks", "keys", "audit", ""
LISTEN = """
    window.heard = [];
    const seen = new WeakMap();
    new MutationObserver(() => {
        const said = ".toast p, dialog .problem, dialog h2, .feedback p";
        for (const it of document.querySelectorAll(said)) {
            const text = it.innerText;
            const isRefusal = !!it.closest(".bad, .problem") || /^Nothing changed/.test(text);
            if (seen.get(it) !== text) heard.push([text, isRefusal]);
            seen.set(it, text);
        }
    }).observe(document, { subtree: true, childList: true, characterData: true });"""
# In one turn of the page's loop, so that the screen cannot change between looking and pressing.
LOOK_AND_PRESS = """([subjects, label, within]) => {
    const sizes = [...document.querySelectorAll(subjects)].map((it) => it.querySelector("img"))
        .map((it) => it?.naturalWidth && `${it.naturalWidth}x${it.naturalHeight}`);
    const buttons = [...document.querySelectorAll(`${within} button`)];
    const button = buttons.find((it) => new RegExp(label).test(it.innerText.trim()));
    if (!button || button.ariaBusy === "true" || !sizes.every(Boolean)) return null;
    button.click();
    return [sizes, button.firstChild.textContent.trim()];
}"""
TICKED = ".selectable:has(:checked)"
OUTAGE = re.compile("cannot be reached|Trying again|taking too long|not answering")


class Tab:
    def __init__(self, page, network, run):
        self.page, self.network, self.run = page, network, run
        self.chance, self.ledger, self.admin = run.chance, run.ledger, run.admin
        self.screen, self.prepared = "", None  # what the open dialog is to do
        page.add_init_script(LISTEN)
        page.on("dialog", lambda question: question.accept())
        page.goto(f"{network.address}/#key={self.admin.key}")

    def act(self):
        """Gives what it did."""
        if self.page.locator("dialog[open]").count():
            return self._finish_dialog()
        if self.page.get_by_label("Key", exact=True).count():
            assert self._texts(".sign-in h1") != ["This link no longer works"]
            self.page.get_by_label("Key", exact=True).fill(self.admin.key)
            return self._press("Continue")
        usual = getattr(self, f"_on_{self.screen or 'recognise'}", self._go)
        ways = {usual: 70, self._go: 17, self._undo: 8, self._reload: 3, self._sign_out: 2}
        return self.chance.choices(list(ways), list(ways.values()))[0]()

    def take_messages(self):
        return self.page.evaluate("heard.splice(0)")

    def is_at_rest(self):
        restless = "[aria-busy=true], [aria-label='Under way'], .spinner"
        texts = self.page.locator("[role=alert], .toast, .feedback, .picker").all_inner_texts()
        is_troubled = any(OUTAGE.search(text) or "Sending…" in text for text in texts)
        return not (self.network.writes or is_troubled or self.page.locator(restless).count())

    def disagreement(self):
        """Between the screen and the API."""
        texts, read = self._texts, lambda path: self.admin.send("GET", f"/v1/{path}").json()
        if not texts("#sections a"):
            return None
        screen, _, id_ = self.page.url.partition("#/")[2].partition("?")[0].partition("/")
        if id_ or screen == "photos":
            items = read(f"photos?limit=48{id_ and f'&landmark={id_}'}").get("items", [])
            shown = texts(".tile .muted")
            true = [re.sub("^inbox/.*", "A visitor's photo", it["photo"]) for it in items]
        elif screen == "landmarks":
            shown = [" ".join(it.split()[:2]) for it in texts(".tile")]
            true = [f"{it['name']} {it['photos']}" for it in read("landmarks")["items"]]
        elif screen == "label":
            shown, first = texts(".side > p.muted"), read("pile")["first"]
            true = [f"{len(first['ticked'])} of {len(first['photos'])}"] if first else []
            shown = [it.partition(" ticked")[0] for it in shown]
        elif screen == "inbox":
            shown, true = (
                [it.split()[0] for it in texts(".heading p")],
                [str(read("inbox")["total"])],
            )
        elif screen == "changes":
            shown = [it.casefold() for it in texts(".rows strong, .rows .badge")]
            true = [
                text.casefold()
                for it in read("changes?limit=48")["items"]
                for text in [it["summary"], *["Undone"] * it["undone"]]
            ]
            shown = [it for it in shown if it != "final"]
        elif screen == "keys":
            shown, true = (
                texts(".rows strong"),
                [it["name"] for it in read("keys?limit=48")["items"]],
            )
        elif screen == "audit":
            found = read("audit?limit=48")
            shown, true = (
                len(texts(".suspect")),
                len(found.get("suspects", []) + found.get("pairs", [])),
            )
        else:
            return None
        return None if shown == true else f"{screen} shows {shown}, and not {true}"

    def _texts(self, selector):
        return self.page.locator(selector).all_inner_texts()

    def _press(self, label, subjects="none", within="#view"):
        return self.page.evaluate(LOOK_AND_PRESS, [subjects, label, within])

    def _decide(self, label, subjects, verb, place=None):
        """Without `place`, the button names it."""
        is_deciding = self.page.locator("#view [aria-busy=true]").count()
        if pressed := self._press(f"^{label}", subjects):
            place = place or pressed[1].rpartition(" to ")[2]
            self.ledger.open(Intent(self, verb, set(pressed[0]), place, is_owed=not is_deciding))
        return pressed

    def _prepare(self, label, subjects, verb, place=None, within="#view"):
        """Opens a dialog, which stays while other things happen."""
        if pressed := self._press(f"^{label}", subjects, within):
            self.prepared = Intent(self, verb, set(pressed[0]), place)
            self.page.locator("dialog[open]").wait_for()
        return pressed

    def _finish_dialog(self):
        intent, self.prepared = self.prepared, None
        if not intent or self.chance.random() < 0.1:
            if self.page.locator("dialog [aria-busy=true]").count():
                if self.chance.random() < 0.7:
                    return "wait"
                self.ledger.excuse(self)
            return self._press("^(Cancel|Close)$", within="dialog")
        if intent.verb == "Removed" and self.chance.random() < 0.2:
            self._press("^Erase for good", within="dialog")
            control(self.page, "Erase").wait_for()
            intent.verb = "Erased"
        if not (intent.place or self._pick(intent)):
            return self._press("^Cancel$", within="dialog")
        if intent.verb in ("Merged", "Ended"):
            # All of a landmark goes, and the dialog says that.
            name = re.fullmatch(r"\w+ (\w+)\??", self._texts("dialog h2")[0])[1]
            intent.photos, intent.is_owed = self.ledger.photos_in(name), False
            arriving = (it for it in self.ledger.intents if it.place in (name, ANYWHERE))
            intent.photos.update(*(it.photos for it in arriving))
            self.ledger.merges |= {(name, intent.place)} if intent.verb == "Merged" else set()
        self.ledger.open(intent)
        self._press("^(Add|Add it|Move|Remove|Erase|Merge)$", within="dialog")
        return intent.verb, intent.photos, intent.place

    def _pick(self, intent):
        if self.chance.random() < 0.4:
            self.page.locator("dialog [type=search]").fill(self.chance.choice(NAMES))
        value = self.page.evaluate(
            """async (turn) => {
                await new Promise((resolve) => setTimeout(resolve, 150));
                const radios = [...document.querySelectorAll("dialog [type=radio]")];
                const radio = radios[turn % radios.length];
                radio?.click();
                return radio?.value;
            }""",
            self.chance.randrange(60),
        )
        choice = json.loads(value or "{}")
        intent.place, intent.is_new = choice.get("name"), "id" not in choice
        return value

    def _give(self, files):
        """Through the chooser's own input, as Playwright cannot hold a system dialog open."""
        inputs = self.page.locator("#view input[type=file][accept]")
        if not inputs.count():
            return None
        inputs.last.set_input_files(files, timeout=2000)
        return {file["name"].removesuffix(".jpg") for file in files}

    def _tick(self):
        return self.page.evaluate(
            """([turn, shiftKey]) => {
                const boxes = document.querySelectorAll(".tick input");
                const box = boxes[turn % boxes.length];
                box?.scrollIntoView({ block: "center" });
                box?.dispatchEvent(new MouseEvent("click", { shiftKey, bubbles: true }));
                return box?.ariaLabel;
            }""",
            [self.chance.randrange(8), self.chance.random() < 0.2],
        )

    def _go(self):
        self.screen = self.chance.choice(SCREENS)
        live = self.admin.call("GET", "/v1/landmarks")["items"]
        is_one = self.screen == "landmark"
        go(self.page, f"landmarks/{self.chance.choice(live)['id']}" if is_one else self.screen)
        return "go", self.screen

    def _reload(self):
        self.run.listen()
        self.ledger.excuse(self)
        self.page.reload()
        return "reload"

    def _sign_out(self):
        if self._press("Sign out", within="#account"):
            control(self.page, "Sign out").wait_for()
            self.page.locator("dialog .dangerous").press("Enter")
        return "sign out"

    def _undo(self, rows=".toast"):
        summary = self.page.evaluate(
            """([rows, turn]) => {
                const buttons = [...document.querySelectorAll(`${rows} button`)]
                    .filter((it) => it.innerText === "Undo" && it.ariaBusy !== "true");
                window.undoing = buttons[turn % buttons.length];
                return undoing?.parentElement.querySelector("strong, p").innerText;
            }""",
            [rows, self.chance.randrange(4)],
        )
        if summary in (None, "Done."):
            return None
        photos = self.ledger.photos_of_changes(summary.removesuffix("."))
        self.ledger.open(Intent(self, "Undone", photos, ANYWHERE, is_owed=False))
        self.page.evaluate("undoing.click()")
        return "undo", summary

    def _on_changes(self):
        return self._undo(".rows")

    def _on_photos(self):
        if not self.page.locator(".selection").count() or self.chance.random() < 0.3:
            return self._tick()
        label, verb, place = self.chance.choice(
            [("Move", "Moved", None), ("Remove", "Removed", OUT)]
        )
        return self._prepare(label, TICKED, verb, place, ".selection")

    def _on_landmark(self):
        way, names = self.chance.random(), self._texts("#view h1")
        if way < 0.2 and names and (photos := self._give(self.run.new_files(2))):
            self.prepared = Intent(self, "Added", photos, names[0])
            return "choose", photos
        if way < 0.26 and len(self.admin.call("GET", "/v1/landmarks")["items"]) > 3:
            label, verb, place = self.chance.choice(
                [("Merge", "Merged", None), ("Remove", "Ended", OUT)]
            )
            return self._prepare(label, "none", verb, place, ".heading")
        return self._on_photos()

    def _on_label(self):
        if not self.page.locator(".selectable").count() or self.chance.random() < 0.04:
            if self._press("^Group them") or self.page.locator("[aria-label='Under way']").count():
                return "group"
            if photos := self._give(self.run.new_files(6)):
                self.ledger.open(Intent(self, "Added", photos, "pile"))
            return "pile", photos
        return self.chance.choice(
            [
                self._tick,
                self._tick,
                lambda: self._press(self.chance.choice(["^Select all", "^Select none", "^Later"])),
                lambda: self._prepare("Choose or name", TICKED, "Added"),
                lambda: self._decide("Add to", TICKED, "Added"),
                lambda: self._decide("No landmark", TICKED, "Added", "_unknown"),
                lambda: self._decide("Leave all out", ".selectable", "Left", OUT),
            ]
        )()

    def _on_inbox(self):
        if len(self.ledger.photos_in("inbox")) < 2:
            return "visitor", self.run.send_to_inbox()
        return self.chance.choice(
            [
                lambda: self._decide("Add to (?!another)", ".whole", "Added"),
                lambda: self._prepare("Add to another", ".whole", "Added"),
                lambda: self._decide("Use as a check", ".whole", "Added", "checks"),
                lambda: self._decide("No landmark", ".whole", "Added", "_unknown"),
                lambda: self._decide("Reject", ".whole", "Rejected", OUT),
                lambda: self._press("^Skip"),
            ]
        )()

    def _on_keys(self):
        keys = self.admin.call("GET", "/v1/keys")["items"]
        if len(keys) > 3:
            return self.admin.call("DELETE", f"/v1/keys/{keys[0]['id']}")["name"]
        return self.admin.new_app() and "key"

    def _on_audit(self):
        if self.chance.random() < 0.15:
            return self._press("^Run an audit")
        if not self.page.locator(".suspect").count():
            return self._go()
        first = ".suspect:first-child"
        if self.chance.random() < 0.4:
            return self._press("^Dismiss", within=first)
        return self._prepare("Move to…", f"{first} > .thumbnail", "Moved", within=first)

    def _on_recognise(self):
        if self._press("^(Yes|None of these|Try again)"):
            return "say"
        if self.chance.random() < 0.7 and self._decide("Send the photo", ".query", "Sent", "inbox"):
            return "send"
        return self._press("^No thanks") or self._give(self.run.new_files(1))
