import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from skin_contact import limb_gaps, region, surfaces, trunk_and_head

from spoken2sign.body.anatomy import Anatomy
from spoken2sign.body.layout import EXPRESSION_NAMES, JOINTS
from spoken2sign.errors import InputError
from spoken2sign.keypoints.record import HANDS
from spoken2sign.notation import read_signs
from spoken2sign.notation.hand import PARTS
from spoken2sign.notation.places import PLACES
from spoken2sign.notation.sign import DIRECTIONS

FLAT = "shape: flat, at: side, palm: down, fingers: forward"


@pytest.fixture(scope="module")
def read(body, tmp_path_factory):
    def read(text, encoding="utf-8"):
        path = tmp_path_factory.mktemp("signs") / "signs.yaml"
        path.write_bytes(text.encode(encoding))
        return read_signs(path, body)

    return read


@pytest.fixture(scope="module")
def motion_of(read):
    return lambda fields: read(f"signs: {{TEST: {{{fields}}}}}")[0].motion


def hand_points(body, motion, side="right"):
    return body.keypoints(motion)[:, HANDS[side == "right"]]


@pytest.mark.parametrize(
    ("palm", "fingers"), [("down", "forward"), ("left", "forward"), ("up", "forward"), ("back", "left")]
)
def test_the_hand_faces_as_written(body, motion_of, palm, fingers):
    motion = motion_of(f"right: {{shape: flat, at: centre, move: down 8, palm: {palm}, fingers: {fingers}}}")
    wrist, index, middle, pinky = hand_points(body, motion)[0, [0, 5, 9, 17]]
    found = torch.stack([middle - wrist, torch.linalg.cross(index - wrist, pinky - wrist)])
    wanted = torch.tensor([DIRECTIONS[fingers], DIRECTIONS[palm]]).float()
    assert (torch.cosine_similarity(found, wanted) > 0.9).all()


def test_a_move_is_in_centimetres_from_the_pose_before(body, motion_of):
    points = hand_points(body, motion_of(f"right: [{{{FLAT}}}, {{move: forward 10 down 5}}]"))
    assert torch.allclose(points[-1] - points[0], torch.tensor([0, -0.05, 0.1]), atol=0.002)


def test_an_arc_bulges_by_its_size(body, motion_of):
    motion = motion_of(f"right: [{{{FLAT}}}, {{move: forward 12, arc: up 6}}], speed: 0.5")
    heights = hand_points(body, motion)[:, 0, 1]
    assert heights.max() - heights[0] == pytest.approx(0.06, abs=0.003)


def test_a_circle_has_its_radii(body, motion_of):
    motion = motion_of(f"right: {{{FLAT}}}, circle: [up 3, forward 5], speed: 0.3")
    wrists = hand_points(body, motion)[:, 0]
    assert torch.allclose(wrists.amax(0) - wrists.amin(0), torch.tensor([0, 0.06, 0.1]), atol=0.003)


def test_repeat_speed_and_hold_set_the_timing(body, motion_of):
    tap = f"right: [{{{FLAT}}}, {{move: down 8}}]"
    heights = hand_points(body, motion_of(f"{tap}, repeat: 3"))[:, 0, 1]
    assert ((heights < heights.mean()).int().diff() == 1).sum() == 3
    assert len(motion_of(f"{tap}, speed: 0.5")) > 1.4 * len(motion_of(tap))
    assert motion_of(f"{tap}, hold: 1").seconds - motion_of(f"{tap}, hold: 0").seconds == pytest.approx(1)


def test_the_left_hand_rests_mirrors_or_alternates(body, motion_of):
    down = f"right: [{{{FLAT}}}, {{move: down 8}}]"
    left_arm = [JOINTS["left_shoulder"], JOINTS["left_elbow"], JOINTS["left_index1"]]
    assert torch.allclose(motion_of(down).pose_rotvecs[:, left_arm], Anatomy(body).rest_pose()[left_arm])
    both = motion_of(f"{down}, left: mirror")
    assert torch.allclose(both.pose_rotvecs, both.mirrored().pose_rotvecs, atol=1e-3)
    heights = hand_points(body, motion_of(f"{down}, left: alternate"), "left")[:, 0, 1]
    assert heights[-1] - heights[0] == pytest.approx(0.08, abs=0.002)


@pytest.mark.parametrize("place", [place for place in PLACES if place not in ("centre", "side", "spelling")])
def test_a_fingertip_touches_each_place_on_the_body(body, motion_of, place):
    on_trunk = any(word in place for word in ("chest", "stomach", "other"))
    turn = "palm: back 2 right, fingers: left 3 back" if on_trunk else "palm: back 2 left, fingers: up 2 left"
    motion = motion_of(f"right: {{shape: bent-1, part: index-tip, at: {place}, {turn}}}")
    [surface] = surfaces(body, motion[:1])
    skin = np.concatenate([trunk_and_head(body), region(body, "left_shoulder")])
    assert abs(surface.gap(region(body, "right_index3"), skin)) < 6


def test_a_move_away_from_a_place_counts_from_contact(body, motion_of):
    on = "shape: flat, at: chest, palm: back, fingers: left"
    wrists = hand_points(body, motion_of(f"right: [{{{on}}}, {{at: chest, move: forward 5}}]"))[:, 0]
    assert wrists[-1, 2] - wrists[0, 2] == pytest.approx(0.05, abs=0.004)


def test_a_hand_slides_over_the_other_without_sinking_in(body, motion_of):
    motion = motion_of(
        "left: {shape: flat, at: centre, palm: up, fingers: forward right}, "
        "right: [{shape: flat, at: left heel, palm: down, fingers: forward left}, {at: left middle-pad}]"
    )
    gaps = [limb_gaps(body, surface)["hand to hand"] for surface in surfaces(body, motion)]
    assert min(gaps) > -5 and max(gaps) < 8


def test_a_file_adds_its_own_handshape_words_and_face(body, read):
    [sign] = read(
        "handshapes: {horns: {like: I, index: [0, 0, 0, 0]}}\n"
        "signs: {NO: {words: 'No, Não', face: smile 0.5 brows_up,"
        " right: {shape: horns, at: Spelling, palm: Forward, fingers: up}}}"
    )
    assert (sign.gloss, sign.words) == ("NO", ("no", "não"))
    index, middle, pinky = hand_points(body, sign.motion)[0, [8, 12, 20], 1]
    assert min(index, pinky) > middle + 0.04
    face = dict(zip(EXPRESSION_NAMES, sign.motion.expression[0].tolist(), strict=True))
    assert {name: amount for name, amount in face.items() if amount} == {"smile": 0.5, "brows_up": 1}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_editors_read_the_same(read, encoding):
    text = f"signs:\n  GRÜN:\n    right: {{{FLAT}}}\n"
    assert read(text.replace("\n", "\r\n"), encoding)[0].gloss == "GRÜN"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("words: x", "line 1, signs, TEST: `right` is missing"),
        ("right: {shape: flat}", "needs at and palm and fingers"),
        (f"right: {{{FLAT.replace('flat', 'flta')}}}", "Did you mean flat"),
        (f"right: {{{FLAT}, mvoe: up 2}}", "Did you mean move"),
        (f"right: {{{FLAT}, move: up}}", "needs a distance"),
        (f"right: {{{FLAT}, move: up nan}}", "needs a distance"),
        (f"right: {{{FLAT}, move: up 2 up 3}}", "appears twice"),
        (f"right: {{{FLAT}, move: forward 60}}", "beyond the arm's reach"),
        (f"right: {{{FLAT.replace('down', 'back')}}}", "along one line"),
        (f"right: {{{FLAT.replace('down', 'left right')}}}", "cancel out"),
        (f"right: {{{FLAT.replace('forward', 'back')}}}", "cannot turn that way"),
        (f"right: {{{FLAT.replace('side', 'left palm')}}}", "must then list its own poses"),
        (f"right: {{{FLAT}}}, left: [{{{FLAT}}}, {{move: up 1}}]", "give one pose to hold"),
        (f"right: {{{FLAT}}}, circle: up 3", "two radii"),
        (f"right: {{{FLAT}}}, repeat: 1000", "from 1 to 10"),
        (f"right: {{{FLAT}}}, right: {{{FLAT}}}", "appears twice"),
        ("right: !!python/object/apply:os.getcwd []", "give from 1 to 20 poses"),
        ("right: [", "not valid YAML"),
        pytest.param("right: " + "[" * 100 + "]" * 100, "levels deep", id="deep"),
    ],
)
def test_a_mistake_is_named_with_its_file(motion_of, fields, message):
    with pytest.raises(InputError, match=rf"signs\.yaml.*{message}"):
        motion_of(fields)


DIRECTION = st.lists(st.sampled_from(list(DIRECTIONS)), min_size=1, max_size=2, unique=True).map(" ".join)
POSE = st.builds(
    "{{shape: {}, part: {}, at: {}, palm: {}, fingers: {}}}".format,
    *map(st.sampled_from, (["S", "5", "bent"], PARTS, PLACES)),
    DIRECTION,
    st.sampled_from(["up", "up left", "up forward", "left forward"]),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(POSE, min_size=1, max_size=2), st.sampled_from(["", ", left: mirror", ", left: alternate"]))
def test_any_poses_give_a_finite_motion_or_a_message(motion_of, poses, left):
    try:
        motion = motion_of(f"right: [{', '.join(poses)}]{left}")
    except InputError as error:
        assert "line 1" in str(error)
    else:
        assert np.isfinite(motion.pose_rotvecs.numpy()).all()
