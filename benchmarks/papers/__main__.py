"""The papers' experiments on folders with train/ and test/. See docs/experiments.md."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
from rich.console import Console
from rich.text import Text

from benchmarks.papers.cache import Cache
from benchmarks.papers.photo_set import read_photo_set
from benchmarks.papers.plots import PLOTTED_TABLES, draw
from benchmarks.papers.report import json_lines, markdown_lines
from benchmarks.papers.results import measure
from benchmarks.papers.tables import TABLES
from viewcone.shared.errors import ViewconeError
from viewcone.shared.names import printable
from viewcone.workers.process import use_one_thread


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.papers", description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, metavar="SET")
    parser.add_argument("--json", action="store_true", help="a line for each set and variant")
    parser.add_argument("--seeds", type=int, default=1, metavar="N")
    parser.add_argument("--cache", type=Path, metavar="DIR", help="empty it when the code changes")
    parser.add_argument("--plot", type=Path, metavar="PNG")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    arguments = parser.parse_args()
    if arguments.seeds < 1:
        parser.error("--seeds must be at least 1")
    if arguments.plot and PLOTTED_TABLES - set(arguments.tables):
        parser.error(f"--plot needs the tables {', '.join(sorted(PLOTTED_TABLES))}")
    if len({folder.resolve().name for folder in arguments.sets}) < len(arguments.sets):
        parser.error("the sets' folders must have different names")
    return arguments


def run(arguments: argparse.Namespace, kept: Cache) -> None:
    sets = list(map(read_photo_set, arguments.sets))
    tables = {table: TABLES[table] for table in arguments.tables}
    with Console(stderr=True).status("") as status:
        by_set = {
            photos.folder.name: measure(
                photos, tables, arguments.seeds, kept, lambda row: status.update(Text(row))
            )
            for photos in sets
        }
    print(*(json_lines if arguments.json else markdown_lines)(tables, by_set), sep="\n")
    if arguments.plot:
        draw(by_set, arguments.plot)


def main() -> None:
    arguments = parse_arguments()
    # Times are CPU time, which idle threads would swell.
    use_one_thread()
    cv2.setNumThreads(1)
    try:
        with TemporaryDirectory() as scratch:
            run(arguments, Cache(arguments.cache or Path(scratch)))
    except (ViewconeError, OSError) as error:
        sys.exit(printable(str(error)))


if __name__ == "__main__":
    main()
