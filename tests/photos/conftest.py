from io import BytesIO

import numpy as np
import pillow_heif
import pytest
from PIL import Image

pillow_heif.register_heif_opener()


@pytest.fixture(scope="session")
def scene():
    """A synthetic 96 × 64 picture that no turn or flip maps onto itself."""
    blocks = np.random.default_rng(0).integers(0, 256, (4, 6, 3), dtype=np.uint8)
    return Image.fromarray(blocks).resize((96, 64), Image.Resampling.BICUBIC)


@pytest.fixture(scope="session")
def saved():
    """Saves a picture to bytes, with EXIF given as tag numbers and values."""

    def save(image, file_format="JPEG", tags=None, **options):
        if tags:
            exif = Image.Exif()
            exif.update(tags)
            options["exif"] = exif.tobytes()
        file = BytesIO()
        image.copy().save(file, file_format, **options)
        return file.getvalue()

    return save
