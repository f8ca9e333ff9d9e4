"""A small Google Takeout, with a Live Photo and with a video that has a poster."""

import cv2
import numpy as np

from tests.web.driving import speck

# The files of its album that an ingest takes.
TAKEN = {"live.jpg", "walk.jpg", "walk.mp4"}


def write_takeout(folder, album):
    top = folder / "Takeout" / "Google Photos"
    for name in (f"{album}/live.jpg", f"{album}/walk.jpg", "Photos from 2019/1.jpg"):
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_bytes(speck())
    for name, seconds in (("live.mp4", 3), ("walk.mp4", 6)):
        frame = np.random.default_rng().integers(0, 256, (128, 128, 3), np.uint8)
        codec = cv2.VideoWriter.fourcc(*"mp4v")
        writer = cv2.VideoWriter(str(top / album / name), codec, 1, (128, 128))
        for _ in range(seconds):
            writer.write(frame)
        writer.release()
    return top.parent


def files_of(admin, album):
    """The uploaded files that a landmark's photos came from."""
    photos = admin.call("GET", "/v1/photos", params={"landmark": album})["items"]
    return {it["photo"].partition(f"{album}/")[2].split("/")[0] for it in photos}
