"""Five tiny synthetic photos of three landmarks."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from viewcone.shared import hashes

VIEWS = {"Arch": 2, "Bridge": 2, "Chapel": 1}


@dataclass(frozen=True)
class Photo:
    path: Path
    data: bytes
    id: str
    landmark: str

    def __repr__(self):
        return self.path.stem


def write_photos(folder):
    photos = []
    for seed, (landmark, views) in enumerate(VIEWS.items()):
        noise = np.random.default_rng(seed).integers(0, 256, (5, 7), np.uint8)
        scene = Image.fromarray(noise).resize((80, 60), Image.Resampling.BICUBIC)
        for view in range(views):
            path = folder / f"{landmark}-{view}.png"
            scene.crop((8 * view, 0, 72 + 8 * view, 60)).save(path)
            photos.append(Photo(path, data := path.read_bytes(), hashes.photo_id(data), landmark))
    return photos
