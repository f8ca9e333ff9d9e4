"""Takes a video's sharp, distinct frames as photos."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from numpy.typing import NDArray

from viewcone.shared.errors import UnreadablePhotoError
from viewcone.shared.photos.files import cause_of, open_file
from viewcone.shared.photos.limits import MAX_VIDEO_MINUTES, check_dimensions
from viewcone.shared.photos.video_header import MATROSKA_START

MOST_FRAMES = 60
_SAMPLES_A_SECOND = 6
_SHORTEST_STRETCH_S = 0.5
_LONGEST_SIDE = 1920
_JUDGED_SIDE = 640
_THUMBNAIL = 48, 36
_SAME_VIEW = 0.8  # the correlation of two thumbnails
_LEAST_SHARPNESS = 0.35  # as a share of what the video's better frames reach
_LEAST_CONTRAST = 2.0  # grey levels, below which the lens was covered
# FFmpeg picks a reader by content, and some of its readers follow playlists to files and URLs.
_FFMPEG_OPTIONS = "format_whitelist;mov,matroska,avi|protocol_whitelist;none"


@dataclass(frozen=True, slots=True)
class Frame:
    seconds: float
    jpeg: bytes
    sharpness: float
    thumbnail: NDArray[np.float32]  # of unit length


def distinct_frames(path: Path) -> list[Frame]:
    """The sharpest frame of each stretch in which the view stays alike, in order of time."""
    try:
        with open_file(path) as file:
            frames = list(_sharpest_of_stretches(file))
    except OSError as error:
        raise UnreadablePhotoError(cause_of(error)) from error
    if not frames:
        raise UnreadablePhotoError("the video shows nothing, or is damaged")
    least = _LEAST_SHARPNESS * np.percentile([frame.sharpness for frame in frames], 75)
    kept: list[Frame] = []
    for frame in sorted(frames, key=lambda frame: -frame.sharpness):
        if frame.sharpness >= least and not any(_alike(frame.thumbnail, k.thumbnail) for k in kept):
            kept.append(frame)
    return sorted(kept[:MOST_FRAMES], key=lambda frame: frame.seconds)


def _sharpest_of_stretches(file: IO[bytes]) -> Iterator[Frame]:
    os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = _FFMPEG_OPTIONS
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # quiet
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    is_matroska = file.read(len(MATROSKA_START)) == MATROSKA_START
    file.seek(0)
    stream = _Stream(file)
    video = cv2.VideoCapture(stream, cv2.CAP_FFMPEG, [])  # type: ignore[call-overload]
    try:
        if video.isOpened():
            yield from _stretches(video, is_matroska)
    finally:
        video.release()
    if stream.error:
        raise stream.error


def _stretches(video: cv2.VideoCapture, is_matroska: bool) -> Iterator[Frame]:
    check_dimensions(
        int(video.get(cv2.CAP_PROP_FRAME_WIDTH)), int(video.get(cv2.CAP_PROP_FRAME_HEIGHT))
    )
    samples = _samples(video)
    opening = list(islice(samples, 1))
    rate = video.get(cv2.CAP_PROP_FPS) or np.inf
    length_s = video.get(cv2.CAP_PROP_FRAME_COUNT) / rate
    # Matroska states when it ends, and a part of a longer recording does not start at zero.
    if is_matroska and 1 <= (start_s := video.get(cv2.CAP_PROP_PTS) / rate) < length_s:
        length_s -= start_s
    _check_length(length_s)
    shortest_s = max(_SHORTEST_STRETCH_S, length_s / MOST_FRAMES)
    first: Frame | None = None
    best: Frame | None = None
    for seconds, picture in chain(opening, samples):
        grey = cv2.cvtColor(_reduced(picture, _JUDGED_SIDE), cv2.COLOR_BGR2GRAY)
        if (thumbnail := _thumbnail(grey)) is None:
            continue
        lasted = first and seconds - first.seconds >= shortest_s
        if first and best and lasted and not _alike(thumbnail, first.thumbnail):
            yield best
            first = best = None
        sharpness = _sharpness(grey)
        if not best or sharpness > best.sharpness:
            jpeg = cv2.imencode(".jpg", _reduced(picture, _LONGEST_SIDE))[1].tobytes()
            best = Frame(seconds, jpeg, sharpness, thumbnail)
            first = first or best
    if best:
        yield best


def _samples(video: cv2.VideoCapture) -> Iterator[tuple[float, np.ndarray]]:
    """A few upright pictures of each second."""
    due_s = -np.inf
    while video.grab():
        seconds = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
        _check_length(seconds)
        if seconds >= due_s and (picture := video.retrieve()[1]) is not None:
            due_s = seconds + 0.99 / _SAMPLES_A_SECOND
            yield seconds, picture


def _check_length(seconds: float) -> None:
    if seconds > 60 * MAX_VIDEO_MINUTES:
        raise UnreadablePhotoError(f"the video is over the limit of {MAX_VIDEO_MINUTES} minutes")


def _reduced(picture: np.ndarray, longest_side: int) -> np.ndarray:
    scale = min(1, longest_side / max(picture.shape))
    size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def _sharpness(grey: np.ndarray) -> float:
    """Of the blurrier direction, since a shake smears only one."""
    return min(float(cv2.Sobel(grey, cv2.CV_32F, *order).var()) for order in ((2, 0), (0, 2)))


def _thumbnail(grey: np.ndarray) -> NDArray[np.float32] | None:
    """Without the broad shading of sky and ground, which all views share. None if it is blank."""
    small = cv2.resize(grey, _THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = (small - cv2.GaussianBlur(small, (0, 0), 3)).ravel()
    return detail / np.linalg.norm(detail) if detail.std() >= _LEAST_CONTRAST else None


def _alike(first: np.ndarray, second: np.ndarray) -> bool:
    return float(first @ second) >= _SAME_VIEW


class _Stream(io.BufferedIOBase):
    """Keeps a read error for later, since an exception inside FFmpeg would end the process."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.error: Exception | None = None

    def read(self, size: int | None = -1) -> bytes:
        try:
            return self._file.read(size or 0)
        except Exception as error:
            self.error = error
            return b""

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        try:
            return self._file.seek(offset, whence)
        except Exception:  # FFmpeg tries places that a damaged file names
            return -1
