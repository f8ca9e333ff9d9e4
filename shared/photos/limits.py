"""The largest input accepted. Anything past these limits is refused before it is decoded."""

from viewcone.shared.errors import UnreadablePhotoError

MAX_FILE_BYTES = 256 * 2**20  # a 200-megapixel phone JPEG stays under 100 MiB
MAX_PIXELS = 250_000_000  # the largest phone sensors give 16384 × 12288, or 201 million
MAX_SIDE = 65_535  # the most that a JPEG can state
MAX_SIDECAR_BYTES = 16 * 2**20  # an editor's history with masks reaches a few megabytes
MAX_XMP_NODES = 200_000  # tags and attributes, each of which takes far more room once parsed
MAX_TAKEOUT_BYTES = 2**20
MAX_VIDEO_MINUTES = 30
MAX_ZIP_ENTRIES = 1_000_000
MAX_ZIP_FOLDERS = 200_000
MAX_ZIP_DEPTH = 32  # folders
MAX_ZIP_PATH = 1024  # characters, which is macOS's limit
MAX_ZIP_LISTING_BYTES = 256 * 2**20


def most_unpacked_bytes(zip_bytes: int) -> int:
    """Photos hardly shrink when they are packed."""
    return MAX_FILE_BYTES + 20 * zip_bytes


def check_file_size(size_bytes: int) -> None:
    if size_bytes > MAX_FILE_BYTES:
        raise UnreadablePhotoError(
            f"the file has {size_bytes:,} bytes, over the limit of {MAX_FILE_BYTES // 2**20} MiB"
        )


def check_xmp_size(packet: str | bytes) -> None:
    data = packet.encode(errors="replace") if isinstance(packet, str) else packet
    if data.count(b"<") + data.count(b"=") > MAX_XMP_NODES:
        raise ValueError(f"it is over the limit of {MAX_XMP_NODES:,} tags and attributes")


def check_dimensions(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        limit = f"{MAX_PIXELS // 10**6} megapixels"
    elif max(width, height) > MAX_SIDE:
        limit = f"{MAX_SIDE} pixels a side"
    else:
        return
    raise UnreadablePhotoError(f"the picture is {width} × {height}, over the limit of {limit}")
