"""A long run of the random test of the page. A seed fixes the choices, though not the timing."""

import argparse
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.servers import require
from tests.web.monkey.run import Run, installation

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--first", type=int, default=0, help="seed")
parser.add_argument("--runs", type=int, default=10)
parser.add_argument("--steps", type=int, default=500, help="of each run")
parser.add_argument("--servers", action="store_true", help="on Redis and MinIO")
arguments = parser.parse_args()

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=require("chromium"))
    for seed in range(arguments.first, arguments.first + arguments.runs):
        with (
            tempfile.TemporaryDirectory() as folder,
            installation(Path(folder), arguments.servers) as server,
        ):
            print(f"seed {seed}:", dict(Run(browser, server, seed).go(arguments.steps)), flush=True)
