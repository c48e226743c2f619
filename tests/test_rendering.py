"""The built-in renderer, its framing and its captions."""

import tracemalloc
from dataclasses import replace
from itertools import islice, repeat

import numpy as np
import pytest
import torch
from PIL import Image, ImageFilter

from spoken2sign import translate
from spoken2sign.body.anatomy import HINGE_INDEX, Anatomy, hinge_radians
from spoken2sign.body.avatar import Avatar
from spoken2sign.body.layout import EXPRESSION_NAMES, JOINTS
from spoken2sign.body.palette import SKIN_TONES
from spoken2sign.camera import Camera
from spoken2sign.errors import InputError
from spoken2sign.keypoints.record import HANDS
from spoken2sign.motion import Motion
from spoken2sign.rendering import Look
from spoken2sign.rendering.captions import captioned
from spoken2sign.rendering.frames import draw_avatar, render_frames
from spoken2sign.rendering.framing import frame_signer
from spoken2sign.rendering.raster import FOUR_SAMPLES, Canvas
from spoken2sign.signing import Signing, TimedSentence, TimedSign

GREEN = (0, 255, 0)


def pose(body, **degrees):
    angles = hinge_radians("rest")
    for hinge, value in degrees.items():
        angles[HINGE_INDEX[hinge]] = np.radians(value)
    return Motion.from_pose(Anatomy(body).to_rotvecs(angles)[None], 25)


def close_up(avatar, motion, joint, metres):
    x, y, z = avatar.body.joints(motion)[0, JOINTS[joint]].tolist()
    camera = Camera((x, y, z + 2), 200 * 2 / metres, (200, 200))
    backdrop = np.full((200, 200, 3), GREEN, np.uint8)
    return next(draw_avatar(avatar, motion, camera, repeat(backdrop))).astype(int), camera


def test_rasteriser_agrees_with_testing_every_sample():
    random = np.random.default_rng(0)
    screen = random.uniform((-10, -10, 1), (50, 40, 2), (120, 3)).astype(np.float32)
    colors, faces = (
        random.choice([0, 255], (120, 3)).astype(np.float32),
        np.arange(120, dtype=np.int32).reshape(-1, 3),
    )
    canvas = Canvas(40, 30, FOUR_SAMPLES)
    canvas.draw(screen, faces, colors)

    rows, columns = np.mgrid[:120, :40]
    samples = np.stack([columns + FOUR_SAMPLES[rows % 4] / 8, (rows + 0.5) / 4, np.ones(rows.shape)], -1)
    nearness, expected = np.zeros(rows.shape), np.zeros((*rows.shape, 3))
    for face in faces:
        corners = np.c_[screen[face, :2], np.ones(3)]
        shares = samples @ np.linalg.inv(corners)
        wins = (shares.min(-1) > 0) & (shares @ screen[face, 2] > nearness) & (np.linalg.det(corners) < 0)
        nearness[wins], expected[wins] = shares[wins] @ screen[face, 2], shares[wins] @ colors[face]
    assert 0.5 < (nearness > 0).mean() < 1
    np.testing.assert_allclose(canvas.nearness, nearness, atol=1e-4)
    assert np.abs(canvas.colors[..., None].view(np.uint8)[..., :3] - expected)[nearness > 0].max() < 1.1


def test_outline_is_where_the_camera_projects_the_mesh_and_is_smooth(body):
    motion = pose(body, right_shoulder_out=80, right_elbow_flex=60)
    picture, camera = close_up(Avatar.dress(body), motion, "pelvis", 2.2)
    rows, columns = np.nonzero((picture != GREEN).any(-1))
    pixels = camera.project(torch.from_numpy(Avatar.dress(body).pose(motion)[0]))
    outline = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    np.testing.assert_allclose(outline, torch.cat([pixels.amin(0), pixels.amax(0)]), atol=1.2)
    greenness = picture[..., 1] - picture[..., 0]
    assert ((greenness > 50) & (greenness < 220)).sum() > 200


@pytest.mark.parametrize("skin", SKIN_TONES)
def test_a_dark_edge_separates_fingers_from_the_face(body, skin):
    motion = pose(
        body,
        right_shoulder_forward=66,
        right_elbow_flex=112,
        right_shoulder_inward=36,
        right_shoulder_out=15,
        right_wrist_pronate=70,
    )
    avatar = Avatar.dress(body, skin)
    on_hand = avatar.vertices[:, :1] < -0.66
    marked = replace(avatar, colors=(on_hand * np.float32([0, 0, 1])), gloss=0 * avatar.gloss)
    hand = close_up(marked, motion, "head", 0.3)[0][..., 2] > 90
    beside = (
        np.array(Image.fromarray(hand).convert("L").filter(ImageFilter.MaxFilter(3))).astype(bool) & ~hand
    )
    both, face = (close_up(avatar, m, "head", 0.3)[0].sum(-1) for m in (motion, pose(body)))
    cheeks = np.s_[80:140, 60:140]
    assert beside[cheeks].sum() > 80
    assert np.median((both / face)[cheeks][beside[cheeks]]) < 0.8
    assert np.median((both / face)[cheeks][hand[cheeks]]) > 0.9


def test_a_blink_hides_the_eye(body):
    whites = []
    for closed in (0, 1):
        motion = pose(body)
        motion.expression[0, EXPRESSION_NAMES.index("lids_closed")] = closed
        picture = close_up(Avatar.dress(body, "dark"), motion, "left_eye", 0.04)[0]
        whites.append((picture[..., 2] > 130).sum())
    assert whites[0] > 1000 and whites[1] == 0


@pytest.mark.parametrize("size", [(512, 512), (640, 360), (360, 640)])
@pytest.mark.parametrize("view", [0, 40, -90])
def test_every_sign_is_in_the_picture_and_above_the_captions(body, size, view):
    signing = translate("Hello, my name is Jaz. Thank you.")
    motion, camera = frame_signer(signing.motion, body, Look(size=size, view=view))
    frames = [
        frame for sign in signing.signs for frame in range(round(25 * sign.start), round(25 * sign.end))
    ]
    hand = camera.project(body.keypoints(motion[frames])[:, HANDS[1]])
    assert hand.min() > 0 and hand[..., 0].max() < size[0] and hand[..., 1].max() < 0.88 * size[1]
    assert camera.focal_px / 2.4 * 1.05 > min(size)  # at most 1.05 m across


def test_hands_overhead_stay_in_the_picture(body):
    motion = Motion.concatenate(
        [pose(body), pose(body, left_shoulder_forward=160), pose(body, right_shoulder_out=90)]
    )
    for picture in render_frames(motion, body, Look(size=128, background="lime")):
        assert all((edge == GREEN).all() for edge in (picture[0], picture[:, 0], picture[:, -1]))


def test_frames_come_in_order_and_do_not_depend_on_each_other(body):
    poses = Motion.concatenate([pose(body, right_elbow_flex=degrees) for degrees in (90, 120, 150)])
    frames = list(render_frames(poses[[0, 1, 2] * 4], body, Look(size=64)))
    assert [[np.array_equal(frame, first) for first in frames[:3]].index(True) for frame in frames] == [
        0,
        1,
        2,
    ] * 4


def test_memory_does_not_grow_with_length(body):
    def peak(count):
        frames = render_frames(pose(body)[[0] * 3000], body, Look(size=256))
        tracemalloc.start()
        sum(1 for _ in islice(frames, count))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(200) < peak(40) + 5e6  # 160 more pictures would take 31 MB


def caption(gloss, text="", seconds=0.5):
    signing = Signing(
        Motion.from_pose(torch.zeros(75, 55, 3), 25),
        (TimedSign("THE", "skipped", 0, 0), TimedSign(gloss, "sign", 0.4, 1)),
        (TimedSentence(text, 0.4, 1),),
    )
    return list(captioned((np.full((128, 256, 3), 128, np.uint8) for _ in range(75)), signing))[
        int(25 * seconds)
    ]


def test_a_caption_shows_only_during_its_sign():
    assert [bool((caption("HELLO", seconds=time) != 128).any()) for time in (0.1, 0.5, 2)] == [
        False,
        True,
        False,
    ]


def test_captions_have_real_glyphs():
    # Characters that a font lacks would all be drawn as the same box.
    assert len({caption(gloss).tobytes() for gloss in "ÄÖÜßЖ谢谢我們あ한\U000f0000"}) == 11
    assert np.array_equal(caption("Ü"), caption("U\u0308"))


@pytest.mark.parametrize("text", ["word " * 300, "W" * 300, "我很高兴，" * 60, "a\nb\t\x00", " "])
def test_any_text_stays_inside_the_bottom_of_the_picture(text):
    picture = caption(text, text)
    assert (picture[:96] == 128).all() and (picture[:, [0, -1]] == 128).all()


@pytest.mark.parametrize(
    "options",
    [
        {"size": 511},
        {"size": (512, 10_000)},
        {"size": "big"},
        {"skin": "pale"},
        {"background": "#12"},
        {"view": np.nan},
    ],
)
def test_a_bad_look_is_refused(options):
    with pytest.raises(InputError, match="Give"):
        Look(**options)
