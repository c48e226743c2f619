"""Closed-form inverse kinematics of the left arm. The right arm is solved as its mirror image."""

from functools import cache

import numpy as np
from jaxtyping import Float

from spoken2sign.body.anatomy import HINGE_INDEX, HINGES, Anatomy
from spoken2sign.body.layout import JOINTS
from spoken2sign.body.model import Body
from spoken2sign.notation.geometry import Points, Rotmats, about, cross, frame, hinge_angles, length, unit

_NAMES = (
    *("collar_forward", "collar_lift", "shoulder_forward", "shoulder_out", "shoulder_inward"),
    *("elbow_flex", "wrist_pronate", "wrist_flex", "wrist_deviate"),
)
ARM_COLUMNS = {side: [HINGE_INDEX[f"{side}_{name}"] for name in _NAMES] for side in ("left", "right")}
PRONATION = _NAMES.index("wrist_pronate")
_LOW, _REST, _HIGH = np.radians(
    [(HINGES[i].low, HINGES[i].rest, HINGES[i].high) for i in ARM_COLUMNS["left"]]
).T
# What a wrist does without strain: pronation, flexion and deviation.
_EASY_LOW, _EASY_HIGH = np.radians([[-100, -65, -38], [100, 70, 22]])
# How far the elbow swings out about the line from shoulder to wrist, from its lowest point.
_SWIVELS = np.radians(np.arange(-30, 100, 3))
_EASY_SWIVEL = 0.45
_TORSO_RADII = np.array([0.2, 0.175])  # sideways and forward, with the arm's own thickness

Angles = Float[np.ndarray, "*batch 9"]


class Arm:
    def __init__(self, body: Body) -> None:
        chain = [JOINTS[f"left_{name}"] for name in ("collar", "shoulder", "elbow", "wrist")]
        anatomy, joints = Anatomy(body), body.rest_joints.numpy().astype(float)
        self._collar_axes, self._shoulder_axes, elbow_axes, self._wrist_axes = anatomy.axes.numpy()[chain]
        _, shoulder_base, elbow_base, _ = anatomy.base_rotmats.numpy()[chain]
        self._collar, self._torso = joints[chain[0]], joints[JOINTS["spine2"]] + [0, 0, 0.04]
        self._clavicle, upper, fore = np.diff(joints[chain], axis=0)
        self._upper, self._fore = length(upper), length(fore)
        self._from_upper = (shoulder_base @ frame(upper, elbow_axes[0])).T
        self._from_fore = frame(fore, elbow_base.T @ elbow_axes[0]).T

    def overreach(self, wrist: Points) -> float:
        """Metres by which a wrist position lies too far from the shoulder."""
        return float((length(wrist - self._shoulder(wrist)[2]) - self._upper - self._fore)[0])

    def settle(self, wrist: Points, hand: Rotmats) -> tuple[float, float, Rotmats]:
        """The most comfortable swivel, its pronation, and the nearest turn of the hand that is no strain."""
        angles, elbows, forearms = self._solve(wrist, hand, _SWIVELS)
        easy = angles[:, PRONATION:].clip(_EASY_LOW, _EASY_HIGH)
        beyond = np.hstack([angles.clip(_LOW, _HIGH)[:, :PRONATION], easy]) - angles
        arm_points = np.stack([elbows, (elbows + wrist) / 2, (3 * elbows + wrist) / 4]) - self._torso
        in_torso = (1 - length(arm_points[..., ::2] / _TORSO_RADII)[..., 0]).clip(0).sum(0)
        cost = (
            (_SWIVELS - _EASY_SWIVEL) ** 2
            + easy**2 @ [0.1, 0.3, 0.8]
            + 3 * (beyond**2).sum(1)
            + 60 * in_torso**2
        )
        best = cost.argmin()
        hand = forearms[best]
        for axis, angle in zip(self._wrist_axes, easy[best], strict=True):
            hand = hand @ about(axis, angle)
        return _SWIVELS[best], easy[best, 0], hand

    def angles(self, wrists: Points, hands: Rotmats, swivels: np.ndarray) -> Angles:
        """Radians for `ARM_COLUMNS`, with the elbow and wrist held to their limits."""
        angles = self._solve(wrists, hands, swivels)[0]
        angles[:, PRONATION - 1 :] = angles.clip(_LOW, _HIGH)[:, PRONATION - 1 :]
        return angles

    def forearm(self, wrist: Points, swivel: float) -> Points:
        return unit(wrist - self._elbow(self._shoulder(wrist)[2], wrist, np.array(swivel)))

    def _shoulder(self, wrists: Points) -> tuple[np.ndarray, Rotmats, Points]:
        """The shoulder comes forward as the hand crosses the body, and rises with the hand."""
        offsets = wrists - self._collar
        forward = np.interp(offsets[..., 0], [-0.2, 0.15], [0.28, 0])
        lift = _REST[1] + np.interp(offsets[..., 1], [-0.1, 0.35], [0, 0.2])
        rotmats = about(self._collar_axes[0], forward) @ about(self._collar_axes[1], lift)
        return np.stack([forward, lift], -1), rotmats, self._collar + rotmats @ self._clavicle

    def _elbow(self, shoulders: Points, wrists: Points, swivels: np.ndarray) -> Points:
        distance = length(wrists - shoulders).clip(0.05, 0.995 * (self._upper + self._fore))
        line = unit(wrists - shoulders)
        along = (self._upper**2 - self._fore**2 + distance**2) / (2 * distance)
        # Down as seen from an arm that points forward, carried to this line by the shortest turn.
        down = np.array([0, -1.0, 0]) + line[..., 1:2] * (line + [0, 0, 1]) / (1.0001 + line[..., 2:])
        swing = np.cos(swivels)[..., None] * down + np.sin(swivels)[..., None] * cross(line, down)
        return shoulders + along * line + np.sqrt(self._upper**2 - along**2) * swing

    def _solve(self, wrists: Points, hands: Rotmats, swivels: np.ndarray) -> tuple[Angles, Points, Rotmats]:
        collar, collar_rotmats, shoulders = self._shoulder(wrists)
        elbows = self._elbow(shoulders, wrists, swivels)
        upper, fore = unit(elbows - shoulders), unit(wrists - elbows)
        hinge = cross(upper, fore)
        upper_arms, forearms = frame(upper, hinge) @ self._from_upper, frame(fore, hinge) @ self._from_fore
        angles = [
            np.broadcast_to(collar, (len(elbows), 2)),
            hinge_angles(collar_rotmats.swapaxes(-1, -2) @ upper_arms, self._shoulder_axes),
            np.arccos((upper * fore).sum(-1, keepdims=True).clip(-1, 1)),
            hinge_angles(forearms.swapaxes(-1, -2) @ hands, self._wrist_axes),
        ]
        return np.hstack(angles), elbows, forearms


@cache
def arm_of(body: Body) -> Arm:
    return Arm(body)
