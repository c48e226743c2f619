"""Pictures from a video or a folder of frames: upright, with square pixels, at one frame rate."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path

import av
import numpy as np
from jaxtyping import UInt8
from PIL import Image, ImageOps

from spoken2sign.errors import InputError

Picture = UInt8[np.ndarray, "height width 3"]

VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi", ".mpg", ".mpeg"}
VIDEO_SUFFIXES |= {".mts", ".m2ts", ".wmv", ".flv", ".ogv", ".3gp", ".gif"}
PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".webp"}
DEFAULT_FPS = 25.0
MAX_FPS = 61  # slow-motion video is thinned to this
MAX_SECONDS = 3 * 3600
MAX_SIDE = 8192
SEEK_FROM = 10  # frames; a seek lands this far early, since frames are stored out of order


def visible_files(folder: Path, suffixes: set[str]) -> list[Path]:
    """In the order of their numbers, without the hidden files that operating systems leave."""
    files = (path for path in folder.iterdir() if path.suffix.lower() in suffixes and path.name[0] != ".")
    return sorted(files, key=lambda path: re.sub(r"\d+", lambda number: number[0].zfill(20), path.name))


@dataclass(frozen=True)
class Footage:
    path: Path
    fps: float
    frame_count: int

    @classmethod
    def open(cls, path: Path, fps: float | None = None) -> Footage:
        """Reads only the timing. `fps` is for a folder of frames, since a video has its own."""
        if path.is_dir():
            footage = cls(path, fps or DEFAULT_FPS, len(visible_files(path, PICTURE_SUFFIXES)))
        else:
            footage = cls(path, *_video_timing(path, path.stat().st_ctime_ns, path.stat().st_size))
        check_length(path, footage.frame_count / footage.fps)
        return footage

    def pictures(self, every: int = 1, first: int = 0) -> Iterator[Picture]:
        """Of every nth frame, from the `first` of those on."""
        if self.path.is_dir():
            return _folder_pictures(visible_files(self.path, PICTURE_SUFFIXES)[::every][first:])
        return _video_pictures(self.path, self.fps / every, first)


def check_length(path: object, seconds: float) -> None:
    if seconds > MAX_SECONDS:
        raise InputError(f"{path} is longer than {MAX_SECONDS // 3600} hours. Cut it into shorter clips.")


def _check_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise InputError(f"{path} is {width}x{height}, over {MAX_SIDE} pixels a side. Scale it down.")


@contextmanager
def _video_stream(path: Path) -> Iterator[tuple[av.container.InputContainer, av.VideoStream]]:
    try:
        # An absolute path is never read as a URL, and a playlist named like a video stays off the network.
        with av.open(str(path.absolute()), options={"protocol_whitelist": "file"}) as file:
            if not file.streams.video:
                raise InputError(f"{path} holds no picture. Give a video of a signer.")
            yield file, file.streams.video[0]
    except av.FFmpegError as error:
        raise InputError(
            f"{path} is not a video, or is damaged: {error.strerror}. Copy or export it again."
        ) from error


@lru_cache(maxsize=64)  # many signs may be cut from one long video
def _video_timing(path: Path, *_stamp: int) -> tuple[float, int]:
    with _video_stream(path) as (file, stream):
        _check_size(path, stream.codec_context.width, stream.codec_context.height)
        packets, reached = [], 0.0
        for packet in filter(lambda packet: packet.size, file.demux()):
            reached = max(
                reached, float(((packet.pts or 0) + (packet.duration or 0)) * (packet.time_base or 0))
            )
            if packet.stream_index == stream.index:
                packets.append((packet.pts, packet.is_corrupt))
        stated_fps, tick = float(stream.guessed_rate or DEFAULT_FPS), float(stream.time_base or 0)
        # Only MP4 and MOV list their frames reliably, and only those of theirs that an edit does not hide.
        listed = len(stream.index_entries) if "mp4" in file.format.name else 0
        # WebM and MKV state when the longest of their streams ends.
        ends_early = "matroska" in file.format.name and reached + 0.25 < (file.duration or 0) / av.time_base
    if not packets or len(packets) < listed or packets[-1][1] or ends_early:
        raise InputError(f"{path} is cut off after {len(packets)} frames. Copy or export it again.")
    times = np.unique([pts for pts, _ in packets if pts is not None]) * tick
    # The usual gap gives a variable rate its grid; the stated rate is exact where the two agree.
    fps = 1 / float(np.median(np.diff(times))) if len(times) > 1 else stated_fps
    fps = stated_fps if math.isclose(fps, stated_fps, rel_tol=0.05) else fps
    seconds = np.ptp(times) if len(times) > 1 else (len(packets) - 1) / fps
    fps /= math.ceil(fps / MAX_FPS)
    return fps, round(seconds * fps) + 1


def _video_pictures(path: Path, fps: float, first: int) -> Iterator[Picture]:
    with _video_stream(path) as (file, stream):
        stretch, own_fps = float(stream.sample_aspect_ratio or 1), float(stream.guessed_rate or fps)
        frames = file.decode(stream)
        if (opening := next(frames, None)) is None:
            raise InputError(f"{path} has no frame that can be decoded. Export it again as H.264.")
        start, width, height = opening.time or 0, round(opening.width * stretch), opening.height
        frames = chain([opening], frames)
        if first > SEEK_FROM and stream.time_base and stream.index_entries:
            file.seek(round((start + (first - SEEK_FROM) / fps) / stream.time_base), stream=stream)
            frames = file.decode(stream)

        def upright(frame: av.VideoFrame) -> Picture:
            rgb = frame.to_ndarray(format="rgb24", width=width, height=height)
            return np.ascontiguousarray(np.rot90(rgb, round(opening.rotation / 90)))

        # A frame fills its slot, and the empty ones up to the next frame's.
        held, held_slot = opening, -1
        for number, frame in enumerate(frames):
            slot = round((number / own_fps if frame.time is None else frame.time - start) * fps)
            if slot > held_slot:
                if (count := slot - max(held_slot, first)) > 0:
                    yield from [upright(held)] * count
                held, held_slot = frame, slot
        if held_slot >= first:
            yield upright(held)


def _folder_pictures(files: list[Path]) -> Iterator[Picture]:
    shape = None
    for file in files:
        try:
            with Image.open(file) as image:
                _check_size(file, *image.size)
                picture = np.array(ImageOps.exif_transpose(image).convert("RGB"))
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"{file} is not a picture, or is damaged: {error}. Export it again.") from error
        if picture.shape != (shape := shape or picture.shape):
            raise InputError(
                f"{file} differs in size from {files[0].name}. Keep one clip's frames in a folder."
            )
        yield picture
