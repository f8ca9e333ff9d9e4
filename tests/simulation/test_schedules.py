"""About a minute's worth of schedules, in a process of their own, whose clock is made up."""

import subprocess
import sys

import pytest

from tests.product import REPOSITORY

PHOTO_FOLDER = ["tend", "tend", "tend", "credit", "erase_file"]
LATE = ["--first", 230]  # the seeds before it find only another harm


def simulate(*arguments):
    command = [sys.executable, "-m", "tests.simulation", *map(str, arguments)]
    return subprocess.run(command, cwd=REPOSITORY, capture_output=True, encoding="utf-8")


def test_no_schedule_loses_or_keeps_what_it_should_not():
    done = simulate("--schedules", 300)
    assert done.stdout.startswith("300 schedules passed and 0 failed"), done.stdout + done.stderr


@pytest.mark.parametrize(
    ("rule", "among", "harm"),
    [
        ("leases", ["ingest", "undo", "reclaim"], "lost an original"),
        ("leases", ["train", "reclaim", *LATE], "models/"),
        ("receipts", ["ingest", "undo"], "was taken back"),
        ("returns", PHOTO_FOLDER, "lost its credit"),
        ("moves", PHOTO_FOLDER, "is not followed"),
        ("stubs", PHOTO_FOLDER, "went though its file is there"),
        ("pictures", PHOTO_FOLDER, "was erased, and is back"),
    ],
)
def test_without_a_rule_it_finds_the_harm_by_itself(rule, among, harm):
    done = simulate("--without", rule, "--among", *among, "--find", harm, "--schedules", 2000)
    assert done.returncode and harm in done.stdout, done.stdout + done.stderr
