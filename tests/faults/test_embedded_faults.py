"""With no servers: a kill, Ctrl-C, a crashing photo and a full disk."""

import os
import signal

import psutil
import pytest

from tests.faults.disks import fill, mounted
from tests.product import Viewcone, until
from viewcone.shared.store import keys


def test_after_ctrl_c_or_a_kill_the_same_command_goes_on(tmp_path, town, town_answers):
    viewcone = Viewcone.embedded(tmp_path / "store")
    store = viewcone.store()
    ingest = viewcone.start("ingest", town / "train")
    until(lambda: store.keys_under(keys.PER_PHOTO))
    os.killpg(ingest.pid, signal.SIGINT)
    assert "The same command goes on from here" in ingest.communicate()[1]
    assert ingest.returncode == 130
    extracted = list(store.backend.entries(keys.PER_PHOTO))
    viewcone.run("ingest", town / "train")
    assert set(extracted) <= set(store.backend.entries(keys.PER_PHOTO))

    train = viewcone.start("train", "--no-deep")
    until(lambda: store.keys_under(f"{keys.PARTS}codebook/"))
    pool = psutil.Process(train.pid).children()
    train.kill()
    train.communicate()
    until(lambda: all(has_ended(process) for process in pool))
    built = list(store.backend.entries(keys.PARTS))
    viewcone.run("store", "check")
    viewcone.run("train", "--no-deep")
    assert set(built) <= set(store.backend.entries(keys.PARTS))
    assert viewcone.json("recognize", town / "test") == town_answers
    assert [job["state"] for job in viewcone.json("jobs")] == ["done"] * 3 + ["cancelled"]


def test_a_second_command_says_that_it_waits_and_takes_over_from_a_paused_one(viewcone, town):
    viewcone = Viewcone(viewcone.variables | {"VIEWCONE_STALL_SECONDS": "6"})
    viewcone.run("ingest", town / "train")
    first = viewcone.start("train", "--method", "paper")
    try:
        until(lambda: viewcone.store().keys_under(keys.PARTS))
        os.killpg(first.pid, signal.SIGSTOP)
        second = viewcone.run("train", "--method", "paper")
        assert "another process has it in hand" in second.stderr
    finally:
        os.killpg(first.pid, signal.SIGCONT)
    first.communicate()
    assert first.returncode == 0
    assert [model["published"] for model in viewcone.json("models")] == [True]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_crashing_photo_is_set_aside_and_can_be_retried(trained, poisoned):
    folder, variables = poisoned
    fragile = Viewcone(trained.variables | variables)
    answers = fragile.json("recognize", *sorted(folder.iterdir())[1:4], status=1)
    assert ["error" in answer for answer in answers] == [False, True, False]

    [report] = fragile.json("ingest", folder / "02.jpg", "--landmark", "Hall", status=1)
    assert "crashed its process" in report["failures"][0]["error"]
    assert trained.json("jobs", "retry", report["job"])[0]["added"] == 1


@pytest.fixture
def small_disk(tmp_path):
    with mounted(tmp_path / "disk") as disk:
        yield disk


def test_a_full_disk_refuses_new_jobs_and_only_delays_accepted_ones(small_disk, town, town_answers):
    viewcone = Viewcone.embedded(small_disk / "store")
    store = viewcone.store()
    fill(small_disk)
    assert "No space left on device" in viewcone.run("ingest", town / "train", status=1).stderr
    (small_disk / "filler").unlink()
    viewcone.run("ingest", town / "train")

    train = viewcone.start("train", "--no-deep")
    until(lambda: store.keys_under(keys.OPEN_JOBS) and store.keys_under(keys.PARTS))
    fill(small_disk)
    assert "No space left on device" in train.stderr.readline()
    (small_disk / "filler").unlink()
    train.communicate()
    assert train.returncode == 0
    assert viewcone.json("recognize", town / "test") == town_answers
