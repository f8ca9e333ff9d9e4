"""Opens a photo's bytes without decoding its pixels: format, limits, EXIF and orientation."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pkgutil import resolve_name

from PIL import ExifTags, Image

from viewcone.shared.errors import UnreadablePhotoError
from viewcone.shared.photos.formats import FORMAT_NAMES, FORMATS, photo_format
from viewcone.shared.photos.limits import check_dimensions, check_file_size
from viewcone.shared.photos.repair import split_png, with_metadata_hidden


@contextmanager
def opened(data: bytes) -> Iterator[Image.Image]:
    """The photo, not yet decoded. A decoder's failure in the block becomes UnreadablePhotoError."""
    check_file_size(len(data))
    name = photo_format(data)
    if name is None:
        raise UnreadablePhotoError(f"not a {FORMAT_NAMES} photo" if data else "the file is empty")
    # `Image.open` would refuse a 200-megapixel phone photo. Its limit is shared by the whole
    # process, so we leave it alone, call the format's own opener, and check our own limit.
    opener = resolve_name(FORMATS[name].opener)
    try:
        image = _open(data, name, opener)
        check_dimensions(*image.size)
        if name == "TIFF" and exif_directory(image).get(ExifTags.Base.NewSubfileType) == 1:
            raise UnreadablePhotoError("a camera's raw file: export it as JPEG first")
        yield image
    except UnreadablePhotoError:
        raise
    except MemoryError as error:
        raise UnreadablePhotoError(f"not enough memory to decode this {name} file") from error
    except Exception as error:  # decoders raise nearly every built-in type on damaged files
        detail = "bad header" if isinstance(error, SyntaxError) else str(error)
        raise UnreadablePhotoError(
            f"the {name} file is cut short or damaged: {' '.join(detail.split())}"
        ) from error


def _open(data: bytes, name: str, opener: Callable[[BytesIO], Image.Image]) -> Image.Image:
    if name == "PNG":
        pixels_only, metadata = split_png(data)
        image = opener(BytesIO(pixels_only))
        image.info.update(metadata)
        return image
    try:
        return opener(BytesIO(data))
    except Exception:
        for plainer in with_metadata_hidden(data):
            with suppress(Exception):
                return opener(BytesIO(plainer))
        raise


def exif_directory(image: Image.Image, directory: ExifTags.IFD | None = None) -> dict[int, object]:
    """The tags of one EXIF directory, by default the main one."""
    try:
        exif = Image.Image.getexif(image)  # PNG's override would decode the pixels
        return dict(exif if directory is None else exif.get_ifd(directory))
    except Exception:  # broken metadata costs the tag, never the photo
        return {}


def pending_orientation(image: Image.Image) -> int:
    """The EXIF orientation, 1 to 8, that the decoder leaves for its caller to apply."""
    if image.format in ("HEIF", "TIFF"):
        return 1
    orientation = exif_directory(image).get(ExifTags.Base.Orientation)
    return orientation if isinstance(orientation, int) and 1 <= orientation <= 8 else 1
