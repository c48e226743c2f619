"""Puts a hand where each pose says: touching its place, clear of the skin, with a comfortable arm.

Both hands are worked out as left ones, so the right hand's directions and targets are mirrored first.
"""

from dataclasses import dataclass, replace

import numpy as np

from spoken2sign.body.model import Body
from spoken2sign.errors import InputError
from spoken2sign.notation.arm import arm_of
from spoken2sign.notation.geometry import MIRROR, Points, Rotmats, axis_and_angle, frame
from spoken2sign.notation.hand import ALONG, PALMWARD, Hand, shaped_hand
from spoken2sign.notation.places import Place, find_place, past_midline
from spoken2sign.notation.sign import Pose

MAX_OVERREACH = 0.02  # metres
MAX_YIELD = np.radians(50)  # how far the hand may turn from what is written, to spare the wrist
_FROM_TEMPLATE = frame(ALONG, PALMWARD).T


@dataclass(frozen=True)
class Keyframe:
    pose: Pose
    hand: Hand
    place: Place
    gap: float  # metres between the hand and its place
    wrist: Points
    rotmat: Rotmats
    swivel: float
    pronation: float
    arc: Points

    def placed(self, points: Points) -> Points:
        return self.wrist + points @ self.rotmat.T


def keyframes(
    poses: tuple[Pose, ...], body: Body, flip: Points, left: list[Keyframe], paired: bool
) -> list[Keyframe]:
    """`left` holds the left hand at each pose, to be touched. A `paired` hand meets its mirror image."""
    keys: list[Keyframe] = []
    for number, pose in enumerate(poses):
        hand = shaped_hand(pose.shape, body)
        if pose.place is None:
            # The pivot is taken from the shape before, so that a change of shape moves only the fingers.
            pivot = keys[-1].hand.centre(pose.part)
            place = Place(keys[-1].placed(pivot))
        else:
            pivot = hand.centre(pose.part)
            place = _on_hand(left[number], pose.place) if pose.on_left_hand else find_place(pose.place, body)
        if pose.side is not None:
            place = replace(place, facing=flip * pose.side)
        keys.append(_keyframe(pose, hand, pivot, place, body, flip, paired))
    return keys


def _on_hand(key: Keyframe, part: str) -> Place:
    sphere, facing = key.hand.parts[part]
    spheres = key.hand.placed_spheres(key.wrist, key.rotmat) * [*MIRROR, 1]
    return Place(key.placed(sphere[:3]) * MIRROR, key.rotmat @ facing * MIRROR, spheres)


def _keyframe(
    pose: Pose, hand: Hand, pivot: Points, place: Place, body: Body, flip: Points, paired: bool
) -> Keyframe:
    arm, move = arm_of(body), flip * pose.move
    # A move away from the place counts from where the hand touches it.
    gap = max(0.0, move @ place.facing)

    def wrist_for(rotmat: Rotmats) -> Points:
        wrist = place.point + move - gap * place.facing - rotmat @ pivot
        wrist += place.facing * (place.clearance(hand.placed_spheres(wrist, rotmat)) + gap)
        if paired:
            wrist[0] += past_midline(hand.placed_spheres(wrist, rotmat))
        return wrist

    written = rotmat = frame(flip * pose.fingers, flip * pose.palm) @ _FROM_TEMPLATE
    wrist = wrist_for(rotmat)
    # A hand that yields moves the wrist, which changes what is comfortable.
    for _ in range(3):
        swivel, pronation, easier = arm.settle(wrist, written)
        if np.abs(easier - rotmat).max() < 0.02:
            break
        rotmat = easier if rotmat is written else frame(*(easier + rotmat).T[:2])
        wrist = wrist_for(rotmat)
    if (beyond := arm.overreach(wrist)) > MAX_OVERREACH:
        raise InputError(
            f"{pose.where}: this is {beyond * 100:.0f} cm beyond the arm's reach. Shorten `move`."
        )
    if abs(axis_and_angle(rotmat @ written.T)[1]) > MAX_YIELD:
        raise InputError(f"{pose.where}: a wrist cannot turn that way here. Change `palm` or `fingers`.")
    return Keyframe(pose, hand, place, gap, wrist, rotmat, swivel, pronation, flip * pose.arc)
