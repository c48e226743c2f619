import gzip
import json
import pickle

import numpy as np
import pytest

from spoken2sign.errors import InputError
from spoken2sign.keypoints.clips import find_clips
from spoken2sign.keypoints.record import HANDS, SHOULDERS, WRISTS

BODY_25 = [0, 0, 6, 8, 10, 5, 7, 9, 0, 12, 14, 16, 11, 13, 15, 2, 1, 4, 3, 17, 18, 19, 20, 21, 22]


def person(x=200, waves=True, frames=20):
    """(frames, 133, 3) in a 640x480 picture."""
    points = np.random.default_rng(0).uniform(-30, 30, (133, 3)) + [x, 200, 0]
    points[list(SHOULDERS), :2] = [(x + 50, 200), (x - 50, 200)]
    points[:, 2] = 0.9
    points = np.tile(points, (frames, 1, 1))
    points[:, HANDS[1], 1] += waves * 60 * np.sin(np.arange(frames) / 3)[:, None]
    return points.astype(np.float32)


def only_keypoints(path, **options):
    [clip] = find_clips(path, **options)
    return clip.keypoints()


def write_openpose(folder, frames):
    folder.mkdir()
    for number, people in enumerate(frames):
        parts = {
            "pose": BODY_25,
            "face": [*range(23, 91), 0, 0],
            "hand_left": HANDS[0],
            "hand_right": HANDS[1],
        }
        listed = [
            {f"{part}_keypoints_2d": one[at].ravel().tolist() for part, at in parts.items()} for one in people
        ]
        (folder / f"a_{number:012}_keypoints.json").write_text(json.dumps({"people": listed}))


def write_mmpose(path, frames):
    def instance(one):
        return {"keypoints": one[:, :2].tolist(), "keypoint_scores": one[:, 2].tolist()}

    listed = [{"frame_id": n, "instances": list(map(instance, people))} for n, people in enumerate(frames)]
    path.write_text(json.dumps(listed))


def test_every_kind_of_keypoint_file_gives_the_same_points(tmp_path):
    points = person()
    np.save(tmp_path / "array.npy", points)
    np.savez(tmp_path / "many.npz", first=points, second=points)
    (tmp_path / "corpus.pkl").write_bytes(pickle.dumps({"train/third": {"keypoints": points}}))
    (tmp_path / "zipped.pkl.gz").write_bytes(gzip.compress(pickle.dumps({"fourth": points}, protocol=2)))
    write_openpose(tmp_path / "openpose", points[:, None])
    write_mmpose(tmp_path / "mmpose.json", points[:, None])
    for litter in (".DS_Store", "._array.npy", "notes.txt", "album.json"):
        (tmp_path / litter).write_text("{}")

    clips = find_clips(tmp_path)
    assert {clip.name for clip in clips} == {
        "array",
        "first",
        "second",
        "train/third",
        "fourth",
        "openpose",
        "mmpose",
    }
    for clip in clips:
        assert clip.frame_count == 20
        assert np.allclose(clip.keypoints().xy, points[..., :2])
        assert np.allclose(clip.keypoints().confidence, 0.9)


@pytest.mark.parametrize("write", [write_openpose, write_mmpose])
def test_the_signer_is_followed_whatever_the_order_of_the_people(tmp_path, write):
    signer, bystander = person(200), person(450, waves=False)
    write(
        tmp_path / "a.json",
        [pair[:: (-1) ** n] for n, pair in enumerate(zip(bystander, signer, strict=True))],
    )
    assert np.allclose(only_keypoints(tmp_path / "a.json").xy, signer[..., :2])


def test_nan_is_an_unseen_point(tmp_path):
    points = person()
    points[5:8, HANDS[1]] = np.nan
    np.save(tmp_path / "a.npy", points)
    keypoints = only_keypoints(tmp_path)
    assert np.isfinite(keypoints.xy).all()
    assert (keypoints.confidence[:, HANDS[1]] == 0).all(1).nonzero()[0].tolist() == [5, 6, 7]


@pytest.mark.parametrize("change", [lambda p: p[..., :2], lambda p: p * [1, 1, 0], lambda p: p * [1, 1, 100]])
def test_confidence_may_be_absent_or_on_another_scale(tmp_path, change):
    np.save(tmp_path / "a.npy", change(person()))
    assert np.allclose(only_keypoints(tmp_path).confidence, 1)


def test_shares_of_the_picture_need_its_size(tmp_path):
    np.save(tmp_path / "a.npy", person() / [640, 480, 1])
    assert np.allclose(only_keypoints(tmp_path, size=(640, 480)).xy, person()[..., :2], atol=1e-3)
    with pytest.raises(InputError, match="--size"):
        only_keypoints(tmp_path)


@pytest.mark.parametrize(
    ("array", "cause"), [(np.zeros((9, 17, 3)), "has shape"), (np.zeros((9, 133, 3)), "No signer")]
)
def test_unusable_arrays_are_named(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=cause) as raised:
        only_keypoints(tmp_path)
    assert "a.npy" in str(raised.value)


def test_a_pickle_runs_no_code(tmp_path):
    class Writes:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (tmp_path / "a.pkl").write_bytes(pickle.dumps({"clip": Writes()}))
    with pytest.raises(InputError, match="would run"):
        find_clips(tmp_path / "a.pkl")
    assert not (tmp_path / "ran").exists()


def test_names_are_safe_and_differ_in_more_than_case(tmp_path):
    np.savez(tmp_path / "a.npz", **dict.fromkeys(["../up", "/root", "Bank", "bank"], person()))
    assert [clip.name for clip in find_clips(tmp_path)] == ["__/up", "root", "Bank", "bank-2"]


@pytest.mark.parametrize(
    "path",
    [
        "pose-files/mediapipe.pose",
        "pose-files/openpose.pose",
        "phoenix/openpose/01April_2010_Thursday_heute-6697",
    ],
)
def test_real_files_give_a_person_who_faces_the_camera(shared_data, path):
    keypoints = only_keypoints(shared_data / path)
    wrists = [WRISTS[1], HANDS[1].start]  # the arm's and the hand's
    seen = keypoints.xy[(keypoints.confidence[:, wrists] > 0.3).all(1)]
    left, right = np.median(seen[:, SHOULDERS], axis=0)
    assert left[0] > right[0]
    assert np.median(np.linalg.norm(np.diff(seen[:, wrists], axis=1), axis=-1)) < 0.2 * (left[0] - right[0])
