"""Test photos altered as people's are. All of it is synthetic, and the same in every run."""

import io
import math
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps

WATERMARK = "© CITY ARCHIVE\nphoto collection 1887"
STAMP = "SHOT ON NOTE 9 PRO\nAI QUAD CAMERA"

Alteration = Callable[[Image.Image, np.random.Generator, list[Path]], Image.Image]


def opened(path: Path) -> Image.Image:
    picture = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
    picture.thumbnail((1024, 1024))
    return picture


def jpeg(picture: Image.Image) -> bytes:
    picture.save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def marked(path: Path, text: str, work: Path) -> Path:
    target = work / "marked" / path.parent.name / f"{path.stem}.jpg"
    picture = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
    scale = max(picture.size) / 640
    corner = picture.width - 12 * scale, picture.height - 12 * scale
    ImageDraw.Draw(picture).text(
        corner,
        text,
        anchor="rd",
        font_size=28 * scale,
        stroke_width=round(2 * scale),
        stroke_fill="black",
    )
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(jpeg(picture))
    return target


def side_by_side(pictures: list[Image.Image], height: int = 480) -> Image.Image:
    sized = [each.resize((each.width * height // each.height, height)) for each in pictures]
    return Image.fromarray(np.hstack(sized))


def tilted(picture, random, strangers):
    """By 10° to 45°, and cut to the largest square that has no empty corner."""
    degrees = random.uniform(10, 45) * random.choice([-1, 1])
    half = (
        min(picture.size)
        / (math.cos(math.radians(degrees)) + abs(math.sin(math.radians(degrees))))
        / 2
    )
    x, y = picture.width / 2, picture.height / 2
    return picture.rotate(degrees, Image.Resampling.BICUBIC).crop(
        (x - half, y - half, x + half, y + half)
    )


def mirrored(picture, random, strangers):
    return ImageOps.mirror(picture)


def scanned(picture, random, strangers):
    """A sepia print, askew on a page."""
    print_ = ImageOps.colorize(
        ImageOps.contain(picture, (560, 560)).convert("L"), "#3c2d1e", "#f0e6d2"
    )
    page = Image.new("RGB", (1240, 1754), ground := "#f6f6f2")
    askew = print_.rotate(random.uniform(-4, 4), Image.Resampling.BICUBIC, True, fillcolor=ground)
    page.paste(askew, (random.integers(40, 600), random.integers(40, 1100)))
    return page


def screenshot(picture, random, strangers):
    ground, ink = random.permutation(["white", "black"])
    screen, post = (
        Image.new("RGB", (1080, 2340), str(ground)),
        ImageOps.contain(picture, (1080, 1440)),
    )
    screen.paste(post, (0, 420))
    for top, line in [
        (30, "09:41"),
        (330, "walks_in_town"),
        (450 + post.height, "312 likes\nView all comments"),
    ]:
        ImageDraw.Draw(screen).text((40, top), line, str(ink), font_size=44)
    return screen


def panorama(picture, random, strangers):
    """One of five pictures in a strip."""
    others = [opened(path) for path in random.choice(strangers, 4, replace=False)]
    others.insert(random.integers(5), picture)
    return side_by_side(others)


def sphere(picture, random, strangers):
    """Seventy degrees of an equirectangular photo, whose rest is a blurred stranger."""
    width, focal = 3840, max(picture.size) / 2 / math.tan(math.radians(35))
    yaw, pitch = np.meshgrid(
        np.linspace(-np.pi, np.pi, width, dtype=np.float32),
        np.linspace(-1.57, 1.57, width // 2, dtype=np.float32),
    )
    x = np.where(np.abs(yaw) < 1, focal * np.tan(yaw) + picture.width / 2, -9)
    y = np.clip(focal * np.tan(pitch) / np.cos(yaw) + picture.height / 2, -9, 9999)
    whole = np.array(opened(random.choice(strangers)).resize((width, width // 2)))
    cv2.remap(np.array(picture), x, y, cv2.INTER_LINEAR, whole, cv2.BORDER_TRANSPARENT)
    return Image.fromarray(np.roll(whole, random.integers(width), axis=1))


ALTERATIONS: dict[str, Alteration] = {
    "Unchanged": lambda picture, random, strangers: picture,
    "Tilted": tilted,
    "Mirrored": mirrored,
    "Scanned": scanned,
    "Screenshot": screenshot,
    "Panorama": panorama,
    "360°": sphere,
}
