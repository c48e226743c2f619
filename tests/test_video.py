"""Video files, read back by their consumers."""

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from spoken2sign import translate
from spoken2sign.errors import InputError
from spoken2sign.rendering import Look
from spoken2sign.rendering.frames import render_frames
from spoken2sign.rendering.video import write_gif, write_video


@pytest.fixture(scope="module")
def frames(body):
    return list(render_frames(translate("hello"), body, Look(size=160)))


def test_mp4_is_h264_as_browsers_play_it(frames, tmp_path):
    path = tmp_path / "Grüße: 100%d.mp4"
    write_video(frames, path, 30000 / 1001)
    with av.open(str(path)) as file:
        stream = file.streams.video[0]
        assert (stream.codec_context.name, stream.codec_context.pix_fmt) == ("h264", "yuv420p")
        assert float(stream.average_rate) == pytest.approx(29.97, abs=0.001)
        decoded = [frame.to_ndarray(format="rgb24") for frame in file.decode(stream)]
    assert np.abs(np.array(decoded, int) - frames).mean() < 3.5
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


def test_an_odd_size_gains_a_pixel(tmp_path):
    write_video([np.zeros((33, 45, 3), np.uint8)], tmp_path / "odd.mp4", 25)
    with av.open(str(tmp_path / "odd.mp4")) as file:
        assert next(file.decode(video=0)).to_image().size == (46, 34)


def test_gif_keeps_the_colours(frames, tmp_path):
    write_gif(frames, tmp_path / "out.gif", 25)
    with Image.open(tmp_path / "out.gif") as gif:
        assert gif.info["loop"] == 0
        decoded = [np.array(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(gif)]
    assert np.abs(np.array(decoded) - frames).mean() < 0.8


@pytest.mark.parametrize("fps", [25, 30, 60])
def test_gif_keeps_the_time(tmp_path, fps):
    write_gif((np.full((32, 32, 3), 4 * k, np.uint8) for k in range(60)), tmp_path / "out.gif", fps)
    with Image.open(tmp_path / "out.gif") as gif:
        delays = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
    assert min(delays[:-1]) >= 20
    assert sum(delays) == pytest.approx(60_000 / fps, abs=40)


@pytest.mark.parametrize("write", [write_video, write_gif])
def test_a_failure_leaves_the_earlier_file(frames, tmp_path, write):
    def failing():
        yield from frames
        raise KeyboardInterrupt

    path = tmp_path / "out"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write(failing(), path, 25)
    with pytest.raises(InputError, match="no frames"):
        write([], path, 25)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "earlier"
