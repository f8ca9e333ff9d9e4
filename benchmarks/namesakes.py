"""What it costs to import a synthetic list of landmarks that all share one name."""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Row, print_table
from viewcone.coordinator.actions.landmark_lists import import_list
from viewcone.coordinator.inputs.landmark_table import parse_landmarks
from viewcone.shared.store.folder import FolderBackend
from viewcone.shared.store.store import Store


def seconds_to_import(store: Store, name: str, size: int) -> str:
    lines = (f"{name},w{it},{50 + it % 500 / 100},{it // 500 / 100 + 1}\n" for it in range(size))
    table = f"name,id,latitude,longitude\n{''.join(lines)}".encode()
    start = time.process_time()
    import_list(store, parse_landmarks(table))
    return f"{time.process_time() - start:.2f}"


def rows(sizes: list[int]) -> Iterator[Row]:
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            store = Store(FolderBackend(Path(folder)))
            yield size, *(seconds_to_import(store, it, size) for it in ("War Memorial", "Cenotaph"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[500, 2000, 8000, 32_000])
    print_table(["Landmarks", "Add, CPU s", "Rename all, CPU s"], rows(parser.parse_args().sizes))


if __name__ == "__main__":
    main()
