"""Streams RGB frames into a video file."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from PIL import Image

from spoken2sign.errors import InputError
from spoken2sign.files import whole_file

# The matrix is the one that the conversion from RGB uses. Players guess another if it is not stated.
H264_OPTIONS = {"preset": "veryfast", "crf": "20", "x264-params": "colormatrix=smpte170m"}
GIF_TICKS = 100  # a second
GIF_SHORTEST_TICKS = 2  # browsers slow shorter frames down


def write_video(frames: Iterable[np.ndarray], path: str | Path, fps: float) -> None:
    """H.264 in MP4, as browsers play it. An odd side gains a pixel."""
    first, frames = _peek(frames, path)
    padding = [(0, side % 2) for side in first.shape[:2]] + [(0, 0)]
    with (
        whole_file(path) as partial,
        av.open(str(partial), "w", "mp4", options={"movflags": "+faststart"}) as file,
    ):
        stream = file.add_stream("libx264", Fraction(fps).limit_denominator(1001), H264_OPTIONS)
        stream.height, stream.width = (side + side % 2 for side in first.shape[:2])
        stream.pix_fmt, stream.thread_type = "yuv420p", "FRAME"
        for frame in frames:
            even = (
                frame if frame.shape[:2] == (stream.height, stream.width) else np.pad(frame, padding, "edge")
            )
            file.mux(stream.encode(av.VideoFrame.from_ndarray(even, format="rgb24")))
        file.mux(stream.encode())


def write_gif(frames: Iterable[np.ndarray], path: str | Path, fps: float) -> None:
    """A looping GIF with one palette, so that still parts neither flicker nor take space."""
    first, frames = _peek(frames, path)
    palette = _gif_palette(first)
    colors = np.zeros((256, 4), np.uint8)
    colors[:255] = np.insert(
        np.reshape(palette.getpalette() or [], (-1, 3)), 0, 255, axis=1
    )  # ARGB; the last is clear
    with whole_file(path) as partial, av.open(str(partial), "w", "gif") as file:
        stream = file.add_stream("gif", Fraction(fps).limit_denominator(1001))
        stream.height, stream.width = first.shape[:2]
        stream.pix_fmt, stream.codec_context.time_base = "pal8", Fraction(1, GIF_TICKS)
        earliest = 0
        for number, frame in enumerate(frames):
            tick = round(number * GIF_TICKS / fps)
            if tick >= earliest:
                indices = np.asarray(
                    Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE)
                )
                picture = av.VideoFrame.from_ndarray((indices, colors), format="pal8")  # type: ignore[arg-type]
                picture.pts, earliest = tick, tick + GIF_SHORTEST_TICKS
                file.mux(stream.encode(picture))
        file.mux(stream.encode())


def _gif_palette(frame: np.ndarray) -> Image.Image:
    """255 colours: the first frame's, and a coarse grid for captions and whatever else comes later."""
    distinct = np.array([color for _, color in Image.fromarray(frame).getcolors(frame.size) or []], np.uint8)
    own = np.resize(Image.fromarray(distinct[None]).quantize(211).getpalette() or [], (211, 3))
    grid = np.stack(np.meshgrid(*[[0, 128, 255]] * 3), -1).reshape(-1, 3)
    greys = np.linspace((16, 20, 28), (245, 245, 245), 16)
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.vstack([frame[0, 0], own, grid, greys]).astype(np.uint8).tobytes())
    return palette


def _peek(frames: Iterable[np.ndarray], path: str | Path) -> tuple[np.ndarray, Iterator[np.ndarray]]:
    frames = iter(frames)
    first = next(frames, None)
    if first is None:
        raise InputError(f"There are no frames to write to {path}. Give a motion of at least one frame.")
    return first, chain([first], frames)
