"""Known motion is filmed and fitted back."""

from dataclasses import replace

import numpy as np
import pytest
import roma
import torch
from filming import errors_mm, film, posed, waving
from skin_contact import limb_gaps, surfaces

from spoken2sign.body.anatomy import Anatomy, hinge_radians
from spoken2sign.body.layout import EXPRESSION_NAMES, JOINTS
from spoken2sign.errors import InputError
from spoken2sign.fitting.fitter import Fitter
from spoken2sign.fitting.retarget import retarget
from spoken2sign.fitting.settings import Weights
from spoken2sign.fitting.timeline import RUN_FRAMES
from spoken2sign.keypoints.record import FACE, HANDS, WRISTS


@pytest.fixture(scope="module")
def fit():
    fitter = Fitter()

    def fit(keypoints, **weights):
        return (Fitter(weights=Weights(**weights)) if weights else fitter)([keypoints])[0]

    fit.many = fitter
    return fit


def acceleration_mm(body, motion):
    return 1000 * body.keypoints(motion)[:, HANDS[1]].diff(n=2, dim=0).norm(dim=-1).mean(1)


def test_a_wave_is_recovered_and_the_camera_reprojects_it(body, fit):
    truth = waving(body)
    found = fit(film(body, truth))
    arms, fingers = errors_mm(body, found.motion, truth)
    assert arms < 25 and fingers < 8
    pixels = found.camera.project(body.keypoints(found.motion)).numpy()
    assert np.linalg.norm(pixels - found.keypoints.xy, axis=-1)[:, 91:].mean() < 2
    assert found.error < 0.012 and found.hands_seen.all()


def test_the_estimators_depth_decides_what_the_picture_cannot(body, fit):
    truth = posed(
        body, 10, both_elbow_flex=130, both_shoulder_forward=20, both_wrist_pronate=80, both_wrist_flex=30
    )
    backwards = posed(
        body, 10, both_elbow_flex=130, both_shoulder_forward=20, both_wrist_pronate=80, both_wrist_flex=-10
    )
    for motion in (truth, backwards):
        assert errors_mm(body, fit(film(body, motion, depth=True)).motion, motion)[1] < 8


def test_a_turned_signer_is_followed(body, fit):
    truth = waving(body)
    truth.pose_rotvecs[:, 0, 1] = 0.6
    assert errors_mm(body, fit(film(body, truth)).motion, truth)[0] < 45


def test_a_result_does_not_depend_on_its_batch(body, fit):
    clips = [
        film(body, waving(body, frames, phase=frames), noise=2, seed=frames) for frames in (1, 2, 17, 30)
    ]
    clips[2] = film(body, waving(body, 17), depth=True)
    for clip, together in zip(clips, fit.many(clips), strict=True):
        assert (body.keypoints(together.motion) - body.keypoints(fit(clip).motion)).abs().max() < 1e-3


def test_a_long_clip_has_no_seams(body, fit):
    truth = waving(body, RUN_FRAMES + 60)
    found = fit(film(body, truth, noise=2)).motion
    assert errors_mm(body, found, truth)[0] < 25
    jolts = acceleration_mm(body, found)
    assert jolts[
        [RUN_FRAMES // 2 - 2, RUN_FRAMES // 2 - 1, RUN_FRAMES - 2, RUN_FRAMES - 1]
    ].max() < jolts.quantile(0.99)


def test_smoothness_removes_jitter(body, fit):
    keypoints = film(body, waving(body), noise=3)
    smooth, rough = (
        acceleration_mm(body, fit(keypoints, **off).motion).mean() for off in ({}, {"smooth": 0})
    )
    assert smooth < rough / 3


def test_a_missed_hand_is_bridged_and_outliers_are_ignored(body, fit):
    truth = waving(body)
    keypoints = film(body, truth)
    keypoints.confidence[12:17, HANDS[1]] = keypoints.confidence[12:17, WRISTS[1]] = 0
    keypoints.xy[20:23, HANDS[0]] = np.nan
    keypoints.xy[5, 99] += 150
    found = fit(keypoints).motion
    for frames in (slice(5, 6), slice(12, 17), slice(20, 23)):
        arms, fingers = errors_mm(body, found[frames], truth[frames])
        assert arms < 30 and fingers < 15


def test_an_arm_out_of_sight_goes_to_rest(body, fit):
    keypoints = film(body, waving(body))
    keypoints.confidence[8:, [7, WRISTS[0], *range(91, 112)]] = 0
    rest = body.keypoints(posed(body, 1))[0, WRISTS[0]]
    resting, lost = (
        body.keypoints(fit(keypoints, **off).motion)[22:, WRISTS[0]] for off in ({}, {"unseen": 0})
    )
    assert (resting - rest).norm(dim=-1).max() < 0.06 < (lost - rest).norm(dim=-1).min()


def test_nonsense_keeps_within_the_joints_limits(body, fit):
    keypoints = film(body, waving(body, 8), noise=40)
    found = fit(keypoints)
    angles = Anatomy(body).to_angles(found.motion.pose_rotvecs)[:, -22:]
    assert (angles > hinge_radians("low")[-22:] - 0.15).all() and (
        angles < hinge_radians("high")[-22:] + 0.15
    ).all()
    assert found.error > 0.05


def test_the_face_follows_the_signer(body, fit):
    truth = waving(body, 40)
    brows, lids = (EXPRESSION_NAMES.index(name) for name in ("brows_up", "lids_closed"))
    truth.expression[3:10, brows] = truth.expression[15:19, lids] = 1
    truth.pose_rotvecs[24:31, JOINTS["jaw"], 0] = 0.2
    truth.pose_rotvecs[:, JOINTS["head"], 1] = torch.linspace(-0.3, 0.3, 40)
    keypoints = film(body, truth, noise=0.3)
    keypoints.xy[:, FACE.start + 17 : FACE.start + 27, 1] -= 2  # this signer's brows sit high
    keypoints.xy[:, FACE] += np.random.default_rng(0).normal(size=(68, 2))
    found = fit(keypoints).motion
    assert found.expression[6, brows] > 0.7 and found.expression[36, brows] < 0.25
    assert found.expression[16, lids] > 0.6 and found.expression[36, lids] < 0.25
    jaw = found.pose_rotvecs[:, JOINTS["jaw"], 0]
    assert jaw[27] > 0.14 and jaw[36] < 0.05
    gaze = [
        roma.rotmat_to_rotvec(body.skeleton(motion).glob_rotmats[:, JOINTS["head"]])
        for motion in (found, truth)
    ]
    assert (gaze[0] - gaze[1]).norm(dim=-1).mean() < 0.1


def test_hands_are_kept_out_of_the_body(body, fit):
    inside = posed(body, 6, right_elbow_flex=105, right_shoulder_inward=92, right_shoulder_forward=-5)
    keypoints = film(body, inside, depth=True)
    depths = []
    for off in ({}, {"penetration": 0}):
        [surface] = surfaces(body, fit(keypoints, **off).motion[3:4])
        depths.append(-limb_gaps(body, surface)["right to body"])
    assert depths[0] < 10 < depths[1]


def test_hands_that_meet_in_the_picture_touch_in_depth(body, fit):
    clap = posed(body, 8, both_elbow_flex=100, both_shoulder_forward=20, both_shoulder_inward=31)
    keypoints = film(body, clap, depth=True)
    keypoints.depth[:, WRISTS[0]] += 60  # a misleading estimate
    [surface] = surfaces(body, fit(keypoints).motion[4:5])
    assert -10 < limb_gaps(body, surface)["hand to hand"] < 15


def test_the_papers_solver_fits_the_same_residuals(body):
    truth = waving(body, 2)
    [found] = Fitter(solver="lbfgs")([film(body, truth)])
    assert found.error < 0.015 and errors_mm(body, found.motion, truth)[0] < 50


def test_retargeting_stands_upright_and_keeps_a_hand_at_its_place_on_the_face(body):
    mean = posed(body, 5, right_elbow_flex=140, right_shoulder_forward=45, right_shoulder_inward=35)
    signer = replace(mean, betas=torch.tensor([0, 2, 2, 2, 0, 0, -2, 0, 0, 0.0]), transl=torch.ones(5, 3))

    def from_nose(motion):
        points = body.keypoints(motion)
        return points[:, HANDS[1].start + 8] - points[:, 0]

    wanted = from_nose(signer)
    signer = replace(signer, pose_rotvecs=signer.pose_rotvecs.index_fill(1, torch.tensor(0), 0.2))
    [moved] = retarget([signer], body)
    assert not (moved.betas.any() or moved.transl.any() or moved.pose_rotvecs[:, 0].any())
    assert (
        (from_nose(moved) - wanted).norm(dim=-1).max()
        < 0.015
        < 0.03
        < (from_nose(mean) - wanted).norm(dim=-1).min()
    )


def test_bad_weights_and_empty_pictures_are_refused(body, fit):
    with pytest.raises(InputError, match="smooth is -1"):
        Weights(smooth=-1)
    keypoints = film(body, waving(body, 2))
    with pytest.raises(InputError, match="No signer"):
        fit(replace(keypoints, confidence=keypoints.confidence * 0))
