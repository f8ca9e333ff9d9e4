"""The least that a query could cost with OpenCV's features."""

from pathlib import Path

import cv2

from viewcone.shared.photos.pixels import decode_grey


def floor(photo: Path) -> None:
    cv2.SIFT.create(1500).detectAndCompute(decode_grey(photo.read_bytes(), 640), None)
