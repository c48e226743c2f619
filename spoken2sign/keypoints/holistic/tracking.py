"""Follows one person from picture to picture: the pose tells where to look for the hands and the face.

The regions' sizes and limits are those of MediaPipe's Holistic graph, which the networks were trained for.
"""

import math
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from spoken2sign.keypoints.footage import Picture
from spoken2sign.keypoints.holistic.networks import FACE, HAND, HAND_CROP, NEAR_FACE, PERSON, POSE, sigmoid
from spoken2sign.keypoints.holistic.regions import Points, Region, as_points

MIN_HAND_SCORE = 0.1  # Holistic's own 0.5 drops blurred and edge-on hands that it has placed well
MIN_WRIST_VISIBILITY = 0.1
PALM = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
HEATMAP_REACH = 3  # cells


class Pose(NamedTuple):
    points: Points
    metric: Float[np.ndarray, "33 3"]
    visibility: Float[np.ndarray, "33"]


class Hand(NamedTuple):
    points: Points
    metric: Float[np.ndarray, "21 3"]
    score: float
    looks_right: float


class Face(NamedTuple):
    points: Points
    depth: Float[np.ndarray, "468"]  # in pixels


class Tracker:
    """Holds what the last picture showed. A part that it did not show is None."""

    def __init__(self) -> None:
        self.pose: Pose | None = None
        self.hands: list[Hand | None] = [None, None]
        self.face: Face | None = None
        self.torso: _SteadyTorso | None = None

    def see(self, picture: Picture) -> None:
        self.pose = pose = self._find_pose(picture)
        self.hands = [pose and _find_hand(picture, pose, side, last) for side, last in enumerate(self.hands)]
        self.face = pose and _find_face(picture, pose, self.face)

    def _find_pose(self, picture: Picture) -> Pose | None:
        if self.torso:
            hips, crown = self.torso.points
        elif people := PERSON.find(picture, Region.whole(picture)):
            hips, crown = people[0].points[:2]
        else:
            return None
        region = Region.reaching(hips, crown, scale=1.25)
        landmarks, presence, heatmaps, metric = POSE.look(picture, region)
        if presence.item() < 0.5:
            self.torso = None
            return None
        landmarks = landmarks.reshape(39, 5)
        points = region.place(_refined(as_points(landmarks) / POSE.size, heatmaps[0]))
        self.torso = self.torso.moved_to(points[33:35]) if self.torso else _SteadyTorso(points[33:35])
        return Pose(points[:33], _turned(metric.reshape(39, 3)[:33], region), sigmoid(landmarks[:33, 3]))


class _SteadyTorso(NamedTuple):
    """The two points that frame the body, through a 1€ filter: a region that shakes makes the pose shake."""

    points: Points
    speed: Points | float = 0.0

    def moved_to(self, seen: Points) -> _SteadyTorso:
        def weight(cutoff: np.ndarray | float) -> np.ndarray | float:
            return 1 / (1 + 30 / (math.tau * cutoff))

        step = seen - self.points
        speed = self.speed + weight(1.0) * (15 * step / abs(seen[1] - seen[0]) - self.speed)
        return _SteadyTorso(self.points + weight(0.01 + 10 * np.abs(speed)) * step, speed)


def _refined(shares: Points, heatmaps: Float[np.ndarray, "cells cells points"]) -> Points:
    """Moves each point to the middle of the heat around it, where there is some."""
    cells = len(heatmaps)
    reach = np.arange(-HEATMAP_REACH, HEATMAP_REACH + 1)
    x = (shares.real * cells).astype(int)[:, None, None] + reach
    y = (shares.imag * cells).astype(int)[:, None, None] + reach[:, None]
    inside = (x >= 0) & (x < cells) & (y >= 0) & (y < cells)
    heat = inside * sigmoid(heatmaps[y % cells, x % cells, np.arange(len(shares))[:, None, None]])
    middle = (heat * (x + 1j * y)).sum((1, 2)) / heat.sum((1, 2)).clip(1e-6) / cells
    return np.where(inside[:, HEATMAP_REACH, HEATMAP_REACH] & (heat.max((1, 2)) >= 0.5), middle, shares)


def _turned(metric: Float[np.ndarray, "points 3"], region: Region) -> Float[np.ndarray, "points 3"]:
    flat = as_points(metric) * region.across / abs(region.across)
    return np.stack([flat.real, flat.imag, metric[:, 2]], -1)


def _find_hand(picture: Picture, pose: Pose, side: int, last: Hand | None) -> Hand | None:
    if pose.visibility[15 + side] <= MIN_WRIST_VISIBILITY:
        return None
    wrist, little, index = pose.points[15 + side : 21 : 2]
    knuckles = (2 * index + little) / 3
    rough = Region.reaching(knuckles, 2 * knuckles - wrist, scale=2.7, lift=0.1)
    [crop] = HAND_CROP.look(picture, rough)
    centre, bottom = rough.place(as_points(crop.reshape(2, 2)) / HAND_CROP.size)
    region = Region.reaching(centre, 2 * centre - bottom, scale=1, lift=0.1)
    if last:
        up = last.points[[5, 9, 9, 13]].mean() - last.points[0]
        kept = Region.around(last.points[PALM], 1j * up, scale=2, lift=0.1)
        if region.is_near(kept, degrees=40, shift=0.2, growth=0.4) and region.holds(last.points, 0.9):
            region = kept
    landmarks, score, looks_right, metric = HAND.look(picture, region)
    if score.item() <= MIN_HAND_SCORE:
        return None
    points = region.place(as_points(landmarks.reshape(21, 3)) / HAND.size)
    return Hand(points, _turned(metric.reshape(21, 3), region), score.item(), looks_right.item())


def _find_face(picture: Picture, pose: Pose, last: Face | None) -> Face | None:
    head = pose.points[:11]
    faces = NEAR_FACE.find(picture, _head_region(head, head[2] - head[5], scale=3))
    if not faces:
        return None
    features = faces[0].points
    region = _head_region(features, features[1] - features[0], scale=2, lift=0.1)
    if last:
        kept = _head_region(last.points, last.points[263] - last.points[33], scale=1.5)
        if region.is_near(kept, degrees=15, shift=0.1, growth=0.3) and region.holds(last.points, 0.8):
            region = kept
    landmarks, presence = FACE.look(picture, region)
    if presence.item() <= 0:
        return None
    shares = landmarks.reshape(468, 3) / FACE.size
    return Face(region.place(as_points(shares)), shares[:, 2] * abs(region.across))


def _head_region(points: Points, eye_line: complex, scale: float, lift: float = 0) -> Region:
    """Sized by the points' upright box, and then turned to the eyes."""
    box = Region.around(points, 1, scale)
    turn = np.exp(1j * np.angle(eye_line))
    return Region(box.centre - 1j * turn * lift * np.ptp(points.imag), box.across * turn)
