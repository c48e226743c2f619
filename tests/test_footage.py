from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from spoken2sign.errors import InputError
from spoken2sign.keypoints.footage import Footage


def write_clip(
    path, pictures, codec="libx264", pixels="yuv420p", fps=25, times=None, rotation=0, encoder=None, **options
):
    with av.open(str(path), "w", options=options) as file:
        stream = file.add_stream(codec, fps, encoder)
        context = stream.codec_context
        context.height, context.width, context.pix_fmt = *pictures[0].shape[:2], pixels
        context.time_base = Fraction(1, 600)
        if rotation:
            stream.set_display_rotation(rotation)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
            frame.pts, frame.time_base = (
                round(600 * (times[number] if times else number / fps)),
                Fraction(1, 600),
            )
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def counting(count, height=48, width=64):
    """Each picture is brighter than the last, and white in its top left corner."""
    pictures = [np.full((height, width, 3), 10 * number, np.uint8) for number in range(count)]
    for picture in pictures:
        picture[:16, :16] = 255
    return pictures


def numbers(footage):
    return [round(picture[-8:, -8:].mean() / 10) for picture in footage.pictures()]


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "width", "fps"),
    [
        ("ÜBER 手.MOV", "libx264", "yuv420p", 64, 30),
        ("hevc.mp4", "libx265", "yuv420p10le", 64, 60),
        ("odd.webm", "libvpx-vp9", "yuv420p", 63, 24),
        ("old.avi", "mpeg4", "yuv420p", 64, 15),
        ("file:colon.mkv", "libx264", "yuv444p", 63, 50),
    ],
)
def test_videos_of_any_kind_give_their_pictures(tmp_path, name, codec, pixels, width, fps):
    footage = Footage.open(write_clip(tmp_path / name, counting(10, width=width), codec, pixels, fps))
    assert (footage.fps, footage.frame_count) == (pytest.approx(fps, rel=0.02), 10)
    assert numbers(footage) == list(range(10))
    assert next(footage.pictures()).shape == (48, width, 3)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_rotation_metadata_turns_the_picture_upright(tmp_path, quarters):
    stored = [np.rot90(picture, -quarters) for picture in counting(3)]
    picture = next(Footage.open(write_clip(tmp_path / "a.mov", stored, rotation=90 * quarters)).pictures())
    assert picture.shape == (48, 64, 3)
    assert picture[:12, :12].min() > 240


def test_a_variable_frame_rate_keeps_its_timing(tmp_path):
    times = [frame / 30 for frame in (0, 1, 2, 5, 6, 7, 9, 10)]
    footage = Footage.open(write_clip(tmp_path / "a.mp4", counting(8), fps=30, times=times))
    assert footage.fps == pytest.approx(30)
    assert numbers(footage) == [0, 1, 2, 2, 2, 3, 4, 5, 5, 6, 7]


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "libx264"), ("a.webm", "libvpx"), ("a.mts", "libx264")]
)
def test_reading_can_start_at_any_frame(tmp_path, name, codec):
    footage = Footage.open(write_clip(tmp_path / name, counting(25) * 12, codec))
    whole = list(footage.pictures())
    for first in (3, 11, 130, 262, 299, 300):
        assert np.array_equal(list(footage.pictures(first=first)), whole[first:])


def test_a_phones_hdr_video_is_read(tmp_path):
    hlg = {"color_primaries": "bt2020", "color_trc": "arib-std-b67", "colorspace": "bt2020nc"}
    path = write_clip(tmp_path / "a.mov", counting(5), "libx265", "yuv420p10le", encoder=hlg)
    assert numbers(Footage.open(path)) == list(range(5))


def test_slow_motion_is_thinned(tmp_path):
    footage = Footage.open(write_clip(tmp_path / "a.mp4", counting(24), fps=120))
    assert footage.fps == 60
    assert len(numbers(footage)) in (12, 13)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [("a.mp4", "libx264", {}), ("a.mp4", "libx264", {"movflags": "faststart"}), ("a.webm", "libvpx", {})],
)
def test_a_cut_off_video_is_refused(tmp_path, name, codec, options):
    noise = list(np.random.default_rng(0).integers(0, 255, (50, 48, 64, 3), np.uint8))
    path = write_clip(tmp_path / name, noise, codec, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    with pytest.raises(InputError, match=f"{name}.*(cut off|damaged)"):
        Footage.open(path)


def test_limits_are_refused_before_decoding(tmp_path):
    with pytest.raises(InputError, match="longer than 3 hours"):
        Footage.open(write_clip(tmp_path / "long.mkv", counting(4), times=[0, 0.04, 0.08, 11_000]))
    with pytest.raises(InputError, match="over 8192 pixels"):
        Footage.open(write_clip(tmp_path / "wide.mp4", counting(1, 16, 8200)))


def test_frames_are_read_in_the_order_of_their_numbers(tmp_path):
    for number, picture in enumerate(counting(12)):
        Image.fromarray(picture).save(tmp_path / f"frame{number}.PNG")
    (tmp_path / "._frame0.PNG").write_bytes(b"a resource fork")
    assert numbers(Footage.open(tmp_path)) == list(range(12))
