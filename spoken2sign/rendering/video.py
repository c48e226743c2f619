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
        codec = stream.codec_context
        codec.height, codec.width = (side + side % 2 for side in first.shape[:2])
        codec.pix_fmt, codec.thread_type = "yuv420p", "FRAME"
        for frame in frames:
            even = frame if frame.shape[:2] == (codec.height, codec.width) else np.pad(frame, padding, "edge")
            file.mux(stream.encode(av.VideoFrame.from_ndarray(even, format="rgb24")))
        file.mux(stream.encode())


def write_gif(frames: Iterable[np.ndarray], path: str | Path, fps: float) -> None:
    """A looping GIF with one palette, so that still parts neither flicker nor take space."""
    first, frames = _peek(frames, path)
    palette = _Palette(first)
    with whole_file(path) as partial, av.open(str(partial), "w", "gif") as file:
        stream = file.add_stream("gif", Fraction(fps).limit_denominator(1001))
        codec = stream.codec_context
        codec.height, codec.width = first.shape[:2]
        codec.pix_fmt, codec.time_base = "pal8", Fraction(1, GIF_TICKS)
        earliest = 0
        for number, frame in enumerate(frames):
            tick = round(number * GIF_TICKS / fps)
            if tick >= earliest:
                picture = av.VideoFrame.from_ndarray((palette.indices(frame), palette.argb), format="pal8")  # type: ignore[arg-type]
                picture.pts, earliest = tick, tick + GIF_SHORTEST_TICKS
                file.mux(stream.encode(picture))
        file.mux(stream.encode())


class _Palette:
    """255 colours: the first frame's, and a coarse grid for captions and whatever else comes later."""

    CLEAR = 255  # the encoder marks unchanged pixels with this index

    def __init__(self, frame: np.ndarray) -> None:
        pixels = frame.reshape(-1, 3)
        sample = np.vstack([np.unique(pixels[::3], axis=0), pixels[::40]])
        own = np.resize(Image.fromarray(sample[None]).quantize(211).getpalette() or [], (211, 3))
        grid = np.stack(np.meshgrid(*[[0, 128, 255]] * 3), -1).reshape(-1, 3)
        greys = np.linspace((16, 20, 28), (255, 255, 255), 16).round()
        self.colors = np.vstack([pixels[0], own, grid, greys]).astype(np.float32)
        self.argb = np.zeros((256, 4), np.uint8)
        self.argb[: self.CLEAR] = np.insert(self.colors, 0, 255, axis=1)
        self._nearest = np.full(2**24, self.CLEAR, np.uint8)  # filled as colours turn up

    def indices(self, frame: np.ndarray) -> np.ndarray:
        """The nearest colours. Pillow's own mapping drops two bits, which draws bands on the dark shirt."""
        codes = np.asarray(Image.fromarray(frame).convert("RGBX")).view("<u4")[..., 0] & 0xFFFFFF
        new = np.unique(codes[self._nearest.take(codes) == self.CLEAR])
        distances = (self.colors**2).sum(1) - 2 * new.view(np.uint8).reshape(-1, 4)[:, :3].astype(
            np.float32
        ) @ self.colors.T
        self._nearest[new] = distances.argmin(1)
        return self._nearest.take(codes)


def _peek(frames: Iterable[np.ndarray], path: str | Path) -> tuple[np.ndarray, Iterator[np.ndarray]]:
    frames = iter(frames)
    first = next(frames, None)
    if first is None:
        raise InputError(f"There are no frames to write to {path}. Give a motion of at least one frame.")
    return first, chain([first], frames)
