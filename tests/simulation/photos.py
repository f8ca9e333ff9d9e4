"""Five tiny synthetic photos of three landmarks, and three that come and go in a folder."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from viewcone.shared import hashes

VIEWS = {"Arch": 2, "Bridge": 2, "Chapel": 1}
SYNCED = "synced"
SYNCED_FOLDERS = "Arch", "Depot", "Dock"


@dataclass(frozen=True)
class Photo:
    path: Path
    data: bytes
    id: str
    landmark: str

    def __repr__(self):
        return self.path.stem

    @property
    def is_synced(self):
        return self.landmark == SYNCED

    def path_in(self, folder):
        """Both versions of one picture have the same path."""
        return self.path.parent / SYNCED / folder / self.path.name.replace("-again", "")


def _scene(seed):
    noise = np.random.default_rng(seed).integers(0, 256, (5, 7), np.uint8)
    return Image.fromarray(noise).resize((80, 60), Image.Resampling.BICUBIC)


def album_picture(number, version):
    """The photo folder's pictures. Versions differ only in metadata."""
    notes, file = PngImagePlugin.PngInfo(), BytesIO()
    notes.add_text("Rating", str(version))
    _scene(20 + number).save(file, "PNG", pnginfo=notes)
    return file.getvalue()


def write_photos(folder):
    photos = []
    for seed, (landmark, views) in enumerate(VIEWS.items()):
        scene = _scene(seed)
        for view in range(views):
            path = folder / f"{landmark}-{view}.png"
            scene.crop((8 * view, 0, 72 + 8 * view, 60)).save(path)
            photos.append(Photo(path, data := path.read_bytes(), hashes.photo_id(data), landmark))
    for name, seed, level in (("loose", 7, 9), ("loose-again", 7, 0), ("other", 8, 9)):
        _scene(seed).save(path := folder / f"{name}.png", compress_level=level)
        photos.append(Photo(path, data := path.read_bytes(), hashes.photo_id(data), SYNCED))
    return photos
