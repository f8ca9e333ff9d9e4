"""Debian's MediaWiki on loopback, behind a stand-in for what only Wikimedia's servers have.

The stand-in answers for Wikidata, adds the credit and positions that Commons' extensions give,
refuses a nameless client, and can throttle or cut a download.
"""

import json
import os
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests

from tests.servers import HOST, Server, free_port

MEDIAWIKI = Path("/usr/share/mediawiki")
SETTINGS = """
$wgServer = "http://{host}:{port}"; $wgUploadDirectory = "{data}/images"; $wgUploadPath = "/images";
$wgEnableUploads = true; $wgUseImageMagick = false; $wgJobRunRate = 0; $wgPingback = false;
$wgFileExtensions = ["jpg", "png"]; $wgCacheDirectory = "{data}/cache";
"""
CREDIT = {
    "Artist": {"value": '<a href="//x/User:A">Test &amp; <b>account</b></a><style>a{}</style>'},
    "LicenseShortName": {"value": "CC BY-SA 4.0"},
}


class Wiki(Server):
    program = "php"

    def __init__(self, folder):
        if not MEDIAWIKI.exists():
            (pytest.fail if os.environ.get("CI") else pytest.skip)("mediawiki is not installed")
        super().__init__(folder)
        self.front = ThreadingHTTPServer((HOST, free_port()), _StandIn)
        self.front.wiki, self.api = self, f"http://{HOST}:{self.front.server_port}/api.php"
        self.items, self.additions = {}, {}  # Wikidata's by id, and to files' pages by title
        self.requests, self.faults = [], []  # a fault is (part of an address, what happens)
        self.environment = os.environ | {"MW_CONFIG_FILE": str(self.data / "LocalSettings.php")}

    def __enter__(self):
        (self.data / "images").mkdir(parents=True)
        place = ["--dbtype=sqlite", f"--dbpath={self.data}", f"--confpath={self.data}"]
        self.maintain(
            "install", *place, "--scriptpath=", "--pass=not-a-secret-here", "Wiki", "Admin"
        )
        with (self.data / "LocalSettings.php").open("a") as file:
            file.write(SETTINGS.format(host=HOST, port=self.front.server_port, data=self.data))
        threading.Thread(target=self.front.serve_forever, daemon=True).start()
        return self.start()

    def __exit__(self, *exception):
        self.front.shutdown()
        self.front.server_close()
        self.kill()

    def maintain(self, script, *arguments, **options):
        command = [self.executable, MEDIAWIKI / "maintenance" / f"{script}.php", *arguments]
        done = subprocess.run(
            command, env=self.environment, capture_output=True, text=True, **options
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def upload(self, categories):
        """For each category, its files' bytes by name."""
        (folder := self.data / "new").mkdir()
        for category, files in categories.items():
            for name, data in files.items():
                (folder / name).write_bytes(data)
                with (folder / name).with_suffix(".txt").open("a") as text:
                    text.write(f"[[Category:{category}]]")
        self.maintain("importImages", "--comment-ext=txt", folder)

    def write(self, title, text):
        self.maintain("edit", title, input=text)

    def add_item(self, id_, **values):
        claims = {name: [{"mainsnak": {"datavalue": {"value": it}}}] for name, it in values.items()}
        self.items[id_] = {"id": id_, "claims": claims or [], "sitelinks": []}

    @property
    def options(self):
        return "--commons-api", self.api, "--wikidata-api", self.api

    def _launch(self, log):
        command = [self.executable, "-d", "opcache.enable_cli=1", "-S", f"{HOST}:{self.port}"]
        return subprocess.Popen(
            command, cwd=MEDIAWIKI, env=self.environment, stdout=log, stderr=log
        )

    def _is_ready(self):
        with suppress(requests.ConnectionError):
            return self.ask("/api.php?format=json&action=query").ok

    def ask(self, path):
        with requests.Session() as session:
            session.trust_env = False
            return session.get(f"http://{HOST}:{self.port}{path}", timeout=60)


class _StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        wiki, address = self.server.wiki, urlsplit(self.path)
        wiki.requests.append(self.path)
        fault = next((it for it in wiki.faults if it[0] in self.path), None)
        if fault:
            wiki.faults.remove(fault)
        asked, happens = dict(parse_qsl(address.query)), fault and fault[1]
        if "@" not in self.headers["User-Agent"]:
            self.reply(b"", 403)
        elif isinstance(happens, tuple):
            self.reply(b"{}", *happens)
        elif address.path.startswith("/images/"):
            name = requests.utils.unquote(address.path[1:])
            self.reply((wiki.data / name).read_bytes(), is_cut=happens == "cut")
        elif asked.get("action") == "wbgetentities" and "maxlag" in asked:
            self.reply(b"{}", 200, {"MediaWiki-API-Error": "maxlag"})  # its query service lags
        elif asked.get("action") == "wbgetentities":
            self.reply(json.dumps(self.entities(asked["ids"].split("|"))).encode())
        else:
            answer = wiki.ask(self.path).json()
            for page in answer.get("query", {}).get("pages", []):
                additions = wiki.additions.get(page["title"], {})
                for info in page.get("imageinfo", []):
                    info["extmetadata"] = additions.get("extmetadata", CREDIT)
                    page["coordinates"] = additions.get("coordinates", [])
            self.reply(json.dumps(answer).encode())

    def entities(self, ids):
        if unknown := [it for it in ids if it not in self.server.wiki.items]:
            return {"error": {"code": "no-such-entity", "id": unknown[0]}}
        return {"entities": {it: self.server.wiki.items[it] for it in ids}}

    def reply(self, body, status=200, headers=(), is_cut=False):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if is_cut else body)

    def log_message(self, *arguments):
        pass
