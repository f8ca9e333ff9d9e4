"""`python -m benchmarks.papers` on a tiny synthetic town."""

import json
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from tests.product import REPOSITORY
from viewcone.coordinator.demo.town import plan_town, write_town

TABLES = {"size", "selection", "distance", "topic-weight", "encoding", "verification", "context"}


def papers(*arguments):
    command = [sys.executable, "-m", "benchmarks.papers", *map(str, arguments)]
    return subprocess.run(command, cwd=REPOSITORY, capture_output=True, encoding="utf-8")


def lines_of(*arguments):
    done = papers(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture(scope="module")
def village(tmp_path_factory):
    folder = tmp_path_factory.mktemp("village")
    write_town(folder, plan_town(3), train=4, test=2, strangers=1, size=(240, 180))
    return folder


@pytest.fixture
def copy(village, tmp_path):
    return shutil.copytree(village, tmp_path / "copy")


def test_every_table_is_filled_and_a_second_run_prints_it_from_the_cache(village, tmp_path):
    lines = lines_of(village, "--cache", tmp_path, "--plot", tmp_path / "plot.png")

    assert {line["table"] for line in lines} == TABLES
    assert all(line["photos"] == 6 and 0 <= line["top1"] <= 1 for line in lines)
    timed = [line for line in lines if line["table"] in ("verification", "context")]
    assert all(line["milliseconds"] > 0 and line["top1"] > 1 / 2 for line in timed)
    assert Image.open(tmp_path / "plot.png").width > 400

    printed = papers(village, "--cache", tmp_path).stdout
    for line in timed:  # a time that was taken again would differ
        assert f"| {line['variant']} | {100 * line['top1']:.1f} (" in printed
        assert f", {line['milliseconds']:.0f} ms" in printed


def test_context_is_null_with_a_reason_where_photos_have_no_tags(copy):
    for path in copy.glob("test/*/*"):
        Image.open(path).save(path)
    none, *tagged = lines_of(copy, "--tables", "context", "--seeds", 2)
    assert len(none["by_seed"]) == 2
    assert [line["top1"] for line in tagged] == [None, None]
    assert all("no test photo has a position" in line["reason"] for line in tagged)
