"""The peer: COLMAP's vocabulary tree with geometric verification, on the CPU."""

import re
import subprocess
from pathlib import Path

EXTRACTION = {"use_gpu": 0, "upright": 1, "max_image_size": 640, "max_num_features": 1500}
TREE = {"num_visual_words": 8192, "branching": 32, "max_num_images": 200}
VERIFIED = 10


class Colmap:
    def __init__(self, photo_set: Path, scratch: Path) -> None:
        self._set, self._scratch = photo_set, scratch
        self._database = scratch / "colmap.db"

    def learn(self) -> None:
        train, tree = self._extract("train"), self._scratch / "tree.bin"
        self._run("vocab_tree_builder", vocab_tree_path=tree, **TREE)
        index = {"output_index_path": self._scratch / "index.bin"}
        self._run(
            "vocab_tree_retriever", vocab_tree_path=tree, database_image_list_path=train, **index
        )

    def recognise(self) -> dict[str, str]:
        """Each test photo's path, with that of its best training photo."""
        log = self._run(
            "vocab_tree_retriever",
            vocab_tree_path=self._scratch / "index.bin",
            database_image_list_path=self._scratch / "train.txt",
            query_image_list_path=self._extract("test"),
            num_images=VERIFIED,
            num_images_after_verification=VERIFIED,
        )
        return dict(re.findall(r"Querying for image (.+) \[.*\n.*image_name=(.+), score", log))

    def _extract(self, part: str) -> Path:
        listing = self._scratch / f"{part}.txt"
        photos = sorted(self._set.glob(f"{part}/*/*"))
        listing.write_text("".join(f"{photo.relative_to(self._set)}\n" for photo in photos))
        options = {f"SiftExtraction.{name}": value for name, value in EXTRACTION.items()}
        self._run("feature_extractor", image_path=self._set, image_list_path=listing, **options)
        return listing

    def _run(self, command: str, **options: object) -> str:
        flags = [f"--{name}={value}" for name, value in options.items()]
        line = ["colmap", command, f"--database_path={self._database}", *flags]
        return subprocess.run(line, check=True, capture_output=True, text=True).stdout
