import random
from dataclasses import replace

import pytest
import roma
import torch
from made_dictionary import built_in_motion, make_dictionary

from spoken2sign import Connector, Motion, translate
from spoken2sign.body.anatomy import Anatomy
from spoken2sign.body.layout import EXPRESSION_NAMES, JOINTS
from spoken2sign.connector.distance import DistanceConnector, eased
from spoken2sign.connector.reach import WRISTS, move_hands
from spoken2sign.dictionary.builtin import built_in_dictionary

RIGHT_WRIST = JOINTS["right_wrist"]


def frames_of(translation, number):
    sign = translation.signs[number]
    return translation.motion[round(25 * sign.start) : round(25 * sign.end)]


def face(motion, name):
    return motion.expression[:, EXPRESSION_NAMES.index(name)]


def head_degrees(motion):
    return motion.pose_rotvecs[:, JOINTS["head"]].rad2deg()


def hands_at(body, motion, left=None, right=None):
    """The same frames with the wrists at these places, relative to the neck."""
    joints = body.joints(motion)
    offsets = torch.zeros(len(motion), 2, 3)
    for side, place in enumerate((left, right)):
        if place:
            offsets[:, side] = joints[:, JOINTS["neck"]] + torch.tensor(place) - joints[:, WRISTS[side]]
    return move_hands(motion, offsets, body)


@pytest.mark.parametrize("seed", range(6))
def test_any_signs_join_smoothly_from_rest_to_rest(seed, body):
    glosses = random.Random(seed).sample(built_in_dictionary().glosses(), 6)
    translation = translate(" ".join(glosses), glosses=True)
    motion, rest = translation.motion, Anatomy(body).rest_pose()
    torch.testing.assert_close(motion.pose_rotvecs[[0, -1]], rest.expand(2, -1, -1))
    assert not motion.expression[[0, -1]].any()
    assert body.joints(motion).diff(dim=0).norm(dim=-1).max() < 0.22
    times = [0, *(time for sign in translation.signs for time in (sign.start, sign.end)), motion.seconds]
    assert all(earlier < later for earlier, later in zip(times, times[1:], strict=False))
    for number, gloss in enumerate(glosses):
        take, arms = built_in_motion(gloss), slice(JOINTS["left_shoulder"], None)
        shown = frames_of(translation, number)[: len(take)]
        torch.testing.assert_close(shown.pose_rotvecs[:, arms], take.pose_rotvecs[:, arms])


def test_a_joint_turns_the_short_way_and_eases(body):
    before, after = (Motion.from_pose(torch.zeros(1, 55, 3), 100) for _ in range(2))
    before.pose_rotvecs[0, RIGHT_WRIST, 0], after.pose_rotvecs[0, RIGHT_WRIST, 0] = 2.6, -2.6
    turns = Motion.concatenate([before, DistanceConnector(body).connect(before, after), after]).pose_rotvecs
    steps = roma.rotvec_geodesic_distance(turns[:-1, RIGHT_WRIST], turns[1:, RIGHT_WRIST])
    assert steps.sum() == pytest.approx(2 * torch.pi - 5.2, abs=0.01)
    assert max(steps[0], steps[-1]) < steps.max() / 4


def test_a_longer_way_takes_longer(body):
    start = built_in_motion("fs-B")[:1]
    ends = [move_hands(start, torch.tensor([[[0, 0, 0], [0, -drop, 0]]]), body) for drop in (0.02, 0.15, 0.4)]
    near, middle, far = map(len, DistanceConnector(body).connect_all([(start, end) for end in ends]))
    assert 1 <= near < middle < far <= 12


def test_moving_a_hand_keeps_its_direction(body):
    motion, offsets = built_in_motion("NAME")[:2], torch.tensor([[0.03, 0.05, -0.04], [-0.06, 0, 0.02]])
    before, after = body.skeleton(motion), body.skeleton(move_hands(motion, offsets.expand(2, 2, 3), body))
    torch.testing.assert_close(after.joints[:, WRISTS], before.joints[:, WRISTS] + offsets, atol=1e-4, rtol=0)
    torch.testing.assert_close(
        after.glob_rotmats[:, WRISTS], before.glob_rotmats[:, WRISTS], atol=1e-4, rtol=0
    )


def closest(body, motion, first, second):
    owners, vertices = body.skin.weights.argmax(1), body.vertices(motion)
    parts = [[index for name, index in JOINTS.items() if name.startswith(names)] for names in (first, second)]
    first, second = (vertices[:, torch.isin(owners, torch.tensor(part))][:, ::4] for part in parts)
    return torch.cdist(first, second).min()


@pytest.mark.parametrize("obstacle", ["head", "other hand"])
def test_a_hand_goes_round(body, obstacle):
    hand = ("right_wrist", "right_index", "right_middle", "right_ring", "right_pinky")
    if obstacle == "head":
        pose, other = built_in_motion("fs-B")[:1], ("head",)
        before, after = (
            hands_at(body, pose, right=place) for place in ((-0.16, -0.02, 0.02), (0.08, -0.03, 0.16))
        )
    else:
        pose, other = built_in_motion("NAME")[:1], tuple(name.replace("right", "left") for name in hand)
        shifts = (torch.tensor([[[0, 0, 0], [0, up, 0]]]) for up in (0.05, -0.24))
        before, after = (move_hands(pose, shift, body) for shift in shifts)
    before, after = replace(before, fps=50), replace(after, fps=50)
    straight = before.blend(after, eased(torch.linspace(0, 1, 15)))
    assert closest(body, straight[[0, -1]], hand, other) > 0.01
    assert closest(body, straight, hand, other) < 0.002
    assert closest(body, DistanceConnector(body).connect(before, after), hand, other) > 0.003


def test_takes_of_any_frame_rate_keep_their_length(tmp_path):
    take = built_in_motion("HELLO")
    folder = make_dictionary(tmp_path, {"fast": take.resampled(60), "slow": take.resampled(15), "end": take})
    translation = translate("fast slow end", folder)
    assert translation.motion.fps == 25
    assert [sign.end - sign.start for sign in translation.signs[:2]] == pytest.approx(
        [take.seconds] * 2, abs=0.05
    )


def test_sentences_are_parted_by_a_rest(body):
    joined, parted = translate("hello you"), translate("Hello. You.")
    assert parted.signs[1].start > joined.signs[1].start + 0.6
    between = parted.motion[round(25 * parted.signs[0].end) : round(25 * parted.signs[1].start)]
    assert (between.pose_rotvecs == Anatomy(body).rest_pose()).flatten(1).all(1).sum() >= 5


def test_speed_and_left_hand(body):
    usual = translate("hello Anna")
    for speed in (0.25, 0.5, 2):
        other = translate("hello Anna", speed=speed)
        assert other.motion.fps == 25
        assert other.signs[1].end == pytest.approx(usual.signs[1].end / speed, rel=0.12)
    left = body.joints(translate("hello Anna", left_handed=True).motion)[:, JOINTS["left_wrist"]]
    right = body.joints(usual.motion)[:, RIGHT_WRIST]
    torch.testing.assert_close(left, right * torch.tensor([-1, 1, 1]), atol=2e-3, rtol=0)


def test_a_connector_of_ones_own_stands_in():
    class Freeze(Connector):
        def connect(self, before, after):
            return before[[-1] * 20]

    hello, you = translate("hello you", connector=Freeze()).signs
    assert you.start - hello.end == pytest.approx(0.8)


@pytest.mark.parametrize("word", ["Anna", "Washington", "Kowalczyk", "Josephine"])
def test_about_four_letters_a_second(word):
    [sign] = translate(word).signs
    assert 3.2 < len(word) / (sign.end - sign.start) < 4.6


def test_filmed_letters_are_held_in_place_and_a_double_slides(tmp_path, body):
    places = {"A": (-0.3, -0.1, 0.25), "B": (-0.05, -0.2, 0.3), "L": (-0.2, -0.1, 0.3)}
    filmed = {
        f"fs-{name}": hands_at(body, built_in_motion(f"fs-{name}")[[0] * 40], right=place)
        for name, place in places.items()
    }
    translation = translate("blab ball", make_dictionary(tmp_path, filmed))
    plain, doubled = (
        body.joints(frames_of(translation, word))[:, JOINTS["right_middle1"]] for word in (0, 1)
    )
    assert len(plain) < 30
    assert (plain - plain.mean(0)).norm(dim=1).max() < 0.07
    assert doubled[-1, 0] - doubled[-12, 0] == pytest.approx(-0.06, abs=0.01)


def test_moving_letters_move_and_two_handed_ones_are_tapped_again(tmp_path, body):
    tip = body.joints(frames_of(translate("fs-ZZ", glosses=True), 0))[:, JOINTS["right_index3"]]
    assert tip.diff(dim=0).norm(dim=1).sum() > 0.3
    touch = built_in_motion("NAME")[[-1] * 20]
    frames = frames_of(translate("mm", make_dictionary(tmp_path, {"fs-M": touch})), 0)
    rise = body.joints(frames)[:, RIGHT_WRIST, 1] - body.joints(touch)[0, RIGHT_WRIST, 1]
    assert rise.max() > 0.015 and rise[[0, -1]].abs().max() < 1e-4


@pytest.mark.parametrize(
    ("text", "up", "down"),
    [
        ("You Anna.", 0, 0),
        ("You Anna?", 1, 0),
        ("Do you know where Anna is?", 1, 0),
        ("Where is Anna?", 0, 1),
        ("Hello, where is Anna?", 0, 1),
        ("where is Anna", 0, 1),
    ],
)
def test_questions_move_the_brows_and_head(text, up, down):
    translation = translate(text)
    anna = frames_of(translation, [sign.gloss for sign in translation.signs].index("Anna"))
    assert (face(anna, "brows_up").mean(), face(anna, "brows_down").mean()) == pytest.approx(
        (up, down), abs=0.05
    )
    assert (head_degrees(anna)[:, 0].mean() > 2) == bool(up or down)


@pytest.mark.parametrize("rest", [", Hermione", " but Hermione", ". Hermione"])
def test_a_negation_shakes_the_head_to_the_end_of_its_clause(rest):
    translation = translate(f"Roberta is not Alexander{rest}")
    before, negated, after = (head_degrees(frames_of(translation, number))[:, 1] for number in (0, 3, -1))
    assert negated.max() > 8 and negated.min() < -8
    assert max(before.abs().max(), after.abs().max()) < 1


def test_other_sign_languages_get_no_asl_grammar(tmp_path):
    motion = translate("you not?", make_dictionary(tmp_path, "you, not")).motion
    assert not head_degrees(motion).any() and not face(motion, "brows_up").any()


def test_the_avatar_blinks_every_few_seconds():
    motion = translate("hello you " * 8 + "Pneumonoultramicroscopicsilicovolcanoconiosis").motion
    shut = (face(motion, "lids_closed") > 0.95).nonzero()[:, 0] / 25
    gaps = shut.diff(prepend=torch.zeros(1))
    assert gaps.min() > 0.8 and gaps.max() < 5.1 and motion.seconds - shut[-1] < 1
