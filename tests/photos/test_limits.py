import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from PIL import Image

from viewcone.shared.errors import UnreadablePhotoError
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.limits import MAX_FILE_BYTES

DECODE_UNDER_A_CAP = """
import resource, sys
import psutil
from viewcone.shared.errors import UnreadablePhotoError
from viewcone.shared.photos.pixels import decode_colour

data = sys.stdin.buffer.read()
cap = psutil.Process().memory_info().vms + 100 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
try:
    print(decode_colour(data, 1024).shape)
except UnreadablePhotoError as error:
    print(error)
"""
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")


def decode_in_100_mib(data):
    return subprocess.run(
        [sys.executable, "-c", DECODE_UNDER_A_CAP],
        input=data,
        capture_output=True,
        check=True,
        timeout=60,
        cwd=Path(__file__).parents[2],
    ).stdout.decode()


def png_claiming(data, width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + zlib.crc32(header).to_bytes(4) + data[33:]


@needs_linux
def test_a_200_megapixel_jpeg_decodes_in_little_memory(saved):
    assert "(768, 1024, 3)" in decode_in_100_mib(saved(Image.new("L", (16320, 12240), 128)))


@needs_linux
def test_too_many_pixels_are_refused_before_decoding(scene, saved):
    png = png_claiming(saved(scene, "PNG"), 16000, 16000)
    assert "16000 × 16000, over the limit of 250 megapixels" in decode_in_100_mib(png)
    jpeg = saved(scene).replace(
        struct.pack(">BHH", 8, 64, 96), struct.pack(">BHH", 8, 60000, 60000)
    )
    assert "60000 × 60000, over the limit" in decode_in_100_mib(jpeg)


@needs_linux
def test_running_out_of_memory_is_a_named_error(scene, saved):
    assert "not enough memory" in decode_in_100_mib(png_claiming(saved(scene, "PNG"), 15000, 15000))


def test_an_endless_strip_is_refused(scene, saved):
    with pytest.raises(UnreadablePhotoError, match="65535 pixels a side"):
        read_header(png_claiming(saved(scene, "PNG"), 1, 200_000_000))


def test_too_many_bytes_are_refused():
    with pytest.raises(UnreadablePhotoError, match="limit of 256 MiB"):
        read_header(bytes(MAX_FILE_BYTES + 1))
