import string
from collections import Counter
from pathlib import Path

import pytest
import roma
import torch
from skin_contact import finger_gaps, limb_gaps, surfaces

from spoken2sign.body.anatomy import Anatomy, hinge_radians
from spoken2sign.motion import Motion
from spoken2sign.notation import starter_signs
from spoken2sign.notation.hand import SHAPE_COLUMNS
from spoken2sign.notation.places import find_place
from spoken2sign.notation.reader import built_in_handshapes

ROOT = Path(__file__).parents[1]
# Millimetres. Flesh and cloth give way where a mesh cannot.
FLESH, CLOTH = 6, 15
THUMB_ON = {
    "index": ("A", "F", "O", "T", "flat-O", "pinch", "closed-X", "closed-N"),
    "middle": ("D", "I", "K", "N", "S", "X", "1", "8"),
    "ring": ("M", "R", "U", "V", "7"),
    "pinky": ("W", "6"),
}


@pytest.fixture(scope="module")
def signs(body):
    return {sign.gloss: sign for sign in starter_signs(body)}


def test_letters_digits_and_everyday_words_ship(signs):
    assert {*(f"fs-{letter}" for letter in string.ascii_uppercase), *string.digits} < signs.keys()
    assert len(signs) - 26 - 10 >= 80
    words = Counter(word for sign in signs.values() for word in sign.words)
    assert {"hello", "thank you", "i", "my", "name", "what", "yes", "no", "not", "three"} < words.keys()
    assert words.most_common(1)[0][1] == 1


def test_only_j_and_z_move(signs):
    letters = {gloss: sign.motion.pose_rotvecs for gloss, sign in signs.items() if gloss.startswith("fs-")}
    assert [gloss for gloss, poses in letters.items() if poses.diff(dim=0).any()] == ["fs-J", "fs-Z"]


def test_every_sign_is_smooth_and_within_the_joints_limits(body, signs):
    low, high = hinge_radians("low") - 0.02, hinge_radians("high") + 0.02
    for gloss, sign in signs.items():
        rotmats = body.skeleton(sign.motion).glob_rotmats[:, :22]
        assert roma.rotmat_geodesic_distance(rotmats[1:], rotmats[:-1]).max().rad2deg() < 40, gloss
    angles = Anatomy(body).to_angles(torch.cat([sign.motion.pose_rotvecs for sign in signs.values()]))
    assert ((low <= angles) & (angles <= high)).all()


@pytest.mark.parametrize("name", built_in_handshapes())
def test_fingers_touch_where_they_should_and_pass_through_nothing(body, name):
    angles = hinge_radians("rest")
    angles[SHAPE_COLUMNS["right"]] = torch.tensor(built_in_handshapes()[name]).deg2rad()
    [surface] = surfaces(body, Motion.from_pose(Anatomy(body).to_rotvecs(angles)[None], 25))
    gaps = finger_gaps(body, surface)
    assert min(gaps.values()) > -FLESH
    assert all(gaps["thumb", finger] < 3 for finger, names in THUMB_ON.items() if name in names)


def written_contacts(sign, body):
    """What the right hand is put on, in poses that are not moved off it."""
    poses = [pose for pose in sign.sign.right if pose.place and not any(pose.move)]
    on_hand = any(
        pose.on_left_hand or (sign.sign.left == "mirror" and pose.place == "centre") for pose in poses
    )
    on_body = any(not pose.on_left_hand and find_place(pose.place, body).facing.any() for pose in poses)
    return ["hand to hand"] * on_hand + ["right to body"] * on_body


@pytest.mark.parametrize("everything", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_contacts_touch_and_no_hand_is_inside_anything(body, signs, everything):
    for gloss in signs if everything else ("THANK-YOU", "PLEASE", "NAME", "MORE", "SISTER", "HELP"):
        frames = [limb_gaps(body, surface) for surface in surfaces(body, signs[gloss].motion)]
        for pair in frames[0]:
            nearest = min(frame[pair] for frame in frames)
            assert nearest > -(CLOTH if pair == "forearms to body" else FLESH), (gloss, pair)
            assert nearest < 4 or pair not in written_contacts(signs[gloss], body), (gloss, pair)


def test_the_letters_match_a_real_hand(body, shared_data, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from starter_signs import nearest_handshapes

    assert sum(letter in found for letter, found in nearest_handshapes(shared_data, body).items()) >= 22
