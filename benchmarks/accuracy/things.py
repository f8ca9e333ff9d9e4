"""Things that stand in photos of several places, pasted in. They are the same in every run."""

import csv
import string
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from benchmarks.accuracy.alterations import opened
from benchmarks.accuracy.sets import some

VEHICLES = ("car", "truck", "bus")


@cache
def boxes(data: Path) -> list[tuple[Path, str, float, np.ndarray]]:
    """People and vehicles in the strangers: photo, kind, score, and edges as shares."""
    with (data / "people-and-vehicles.csv").open(encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    return [
        (data / photo, kind, float(score), np.float32(box)) for photo, kind, score, *box in rows
    ]


def cut_out(kinds: Sequence[str], strangers: Sequence[Path], random) -> Image.Image:
    large = [
        (photo, box)
        for photo, kind, score, box in boxes(strangers[0].parents[1])
        if kind in kinds
        and score > 0.9
        and np.prod(box[2:] - box[:2]) > 0.06
        and photo in strangers
    ]
    photo, box = large[random.integers(len(large))]
    return _rounded((picture := opened(photo)).crop(tuple(box * (picture.size * 2))))


def car(strangers, random):
    return cut_out(VEHICLES, strangers, random)


def person(strangers, random):
    return cut_out(["person"], strangers, random)


def poster(strangers, random):
    """The middle of any photo."""
    picture = opened(random.choice(strangers))
    return _rounded(picture.crop(tuple(np.array([0.2, 0.2, 0.8, 0.8]) * (picture.size * 2))))


def sign(strangers, random):
    ground, ink = random.permutation([random.integers(0, 110, 3), random.integers(190, 256, 3)])
    plate = Image.new("RGBA", (500, random.integers(250, 600)), tuple(ground))
    draw, top = ImageDraw.Draw(plate), 25
    draw.rounded_rectangle((8, 8, 492, plate.height - 8), 20, outline=tuple(ink), width=6)
    while top < plate.height - 80:
        size = random.integers(35, 90)
        draw.text((120, top), _words(random, 600 // size), tuple(ink), font_size=size)
        draw.regular_polygon((65, top + size / 2, 25), int(random.integers(3, 7)), 90, tuple(ink))
        top += size + 15
    return plate


def scaffolding(strangers, random):
    """Poles, braces and planks, with the photo showing through."""
    frame = Image.new("RGBA", (600, 600))
    draw, (bay, lift) = ImageDraw.Draw(frame), random.integers(80, 150, 2).tolist()
    steel, wood = (int(random.integers(90, 220)),) * 3, tuple(random.integers(60, 200, 3))
    for x in range(10, 600, bay):
        for y in range(10, 600, lift):
            draw.rectangle((x, y, x + bay, y + random.integers(8, 30)), wood, "black")
            draw.line((x, y + lift // 2, x + bay, y + lift // 2), steel, 4)
            if random.random() < 0.4:
                draw.line((x, y, x + bay, y + lift), steel, 5)
        draw.rectangle((x - 4, 0, x + 4, 600), steel, "black")
    return frame


def stamp(strangers, random):
    """A watermark or a phone's stamp. It is a whole transparent photo, so it is never moved."""
    sheet, anchor = (
        Image.new("RGBA", (640, 480)),
        random.choice(["ld", "rd", "la", "ra", "mm", "md"]),
    )
    x, y = {"l": 12, "m": 320, "r": 628}[anchor[0]], {"a": 12, "m": 240, "d": 468}[anchor[1]]
    text = "\n".join(_words(random, random.integers(10, 24)) for _ in range(random.integers(1, 3)))
    size, edge = random.integers(18, 48), random.integers(3)
    ImageDraw.Draw(sheet).text(
        (x, y), text, anchor=anchor, font_size=size, stroke_width=edge, stroke_fill="black"
    )
    sheet.info["is stamp"] = True
    return sheet


def texture(random) -> Image.Image:
    """Noise or stripes, fine or coarse, and of any shape: a picture of nothing."""
    width, height = 1200, int(1200 / random.choice([0.75, 1.33, 1.78, 2.5, 4]))
    if random.random() < 0.5:
        grain = random.choice([1, 2, 4, 12, 40, 100])
        noise = random.integers(0, 256, (height // grain, width // grain, 3), np.uint8)
        return Image.fromarray(noise).resize((width, height))
    down, across = np.mgrid[:height, :width]
    bands = (across + down * random.uniform(-0.4, 0.4)) // random.integers(20, 200) % 2
    return Image.fromarray(random.integers(0, 256, (2, 3), np.uint8)[bands.astype(int)])


def pasted(picture: Image.Image, thing: Image.Image, random, share=1 / 6, wear=0.0) -> Image.Image:
    """Slanted, anywhere, over about this share. `wear` up to 1 makes it as unlike as real ones."""
    if thing.info.get("is stamp"):
        return Image.alpha_composite(picture.convert("RGBA"), thing.resize(picture.size)).convert(
            "RGB"
        )
    scale = np.sqrt(share * random.uniform(0.8, 1.2) * np.prod(picture.size) / np.prod(thing.size))
    size = np.minimum(scale * np.array(thing.size), 0.95 * np.array(picture.size))
    thing = ImageEnhance.Brightness(thing.resize(tuple(size.astype(int)))).enhance(
        1 + wear * random.uniform(-0.5, 0.4)
    )
    thing = thing.filter(
        ImageFilter.GaussianBlur(wear * random.uniform(0, 1.5) * max(picture.size) / 640)
    )
    corners = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)]) * size
    moved = corners + size * random.uniform(-1, 1, (4, 2)) * (0.07 + 0.12 * wear)
    moved += random.random(2) * (picture.size - size)
    slant = cv2.getPerspectiveTransform(np.float32(corners), np.float32(moved))
    layer = Image.fromarray(cv2.warpPerspective(np.array(thing), slant, picture.size))
    return Image.alpha_composite(picture.convert("RGBA"), layer).convert("RGB")


def from_afar(picture: Image.Image, strangers: Sequence[Path], random) -> Image.Image:
    """The whole photo is a small part of a stranger's, in which the network sees other things."""
    [backdrop], share = some(strangers, 1, random), random.uniform(0.1, 0.4)
    return pasted(opened(backdrop), picture.convert("RGBA"), random, share, 0.3)


def _rounded(picture: Image.Image) -> Image.Image:
    mask = Image.new("L", picture.size)
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *picture.size), min(picture.size) / 3, 255)
    picture.putalpha(mask)
    return picture


def _words(random, letters: int) -> str:
    return "".join(
        random.choice([*string.ascii_uppercase, *string.digits, *"aeinorst     "], letters)
    )
