"""A photo as a phone would have saved it: enlarged to 12 megapixels, with made-up grain."""

from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image

PIXELS, GRAIN = 12e6, 2.5


def as_from_a_phone(photo: Path, folder: Path) -> tuple[Path, Path]:
    """A JPEG, and a HEIC with a preview of the size that an iPhone's has."""
    picture = Image.open(photo).convert("RGB")
    scale = (PIXELS / (picture.width * picture.height)) ** 0.5
    picture = picture.resize([16 * round(side * scale / 16) for side in picture.size])
    grain = GRAIN * np.random.default_rng(0).standard_normal((*picture.size[::-1], 1), np.float32)
    picture = Image.fromarray((np.asarray(picture) + grain).clip(0, 255).astype(np.uint8))
    jpeg, heic = (folder / f"{photo.stem}.{suffix}" for suffix in ("jpg", "heic"))
    picture.save(jpeg, quality=92)
    heif = pillow_heif.from_pillow(picture)
    heif.info["thumbnails"] = [320]
    heif.save(heic, quality=45, enc_params={"preset": "ultrafast"})
    return jpeg, heic
