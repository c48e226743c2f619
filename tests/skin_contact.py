"""Measures contact on the posed mesh itself, apart from the spheres that the notation reckons with."""

from functools import cache

import numpy as np
import torch
from scipy.spatial import KDTree

from spoken2sign.body.avatar import Avatar
from spoken2sign.body.layout import FINGERS, JOINT_NAMES


@cache
def dressed(body):
    avatar = Avatar.dress(body)
    strongest = np.take_along_axis(avatar.joint_indices, avatar.joint_weights.argmax(1)[:, None], 1)[:, 0]
    return avatar, np.array(JOINT_NAMES)[strongest]


@cache
def region(body, *joints):
    """The vertices that mostly follow a joint whose name starts in one of these ways."""
    names = dressed(body)[1]
    return np.flatnonzero(np.any([np.char.startswith(names, joint) for joint in joints], axis=0))


def hand(body, side):
    return region(body, f"{side}_wrist", *(f"{side}_{finger}" for finger in FINGERS))


def trunk_and_head(body):
    return region(body, "pelvis", "spine", "neck", "head", "jaw", "left_collar", "right_collar")


class Surface:
    """One frame of the dressed avatar. Distances are in millimetres."""

    def __init__(self, body, vertices):
        self.points = vertices * 1000
        faces = torch.from_numpy(dressed(body)[0].faces).long()
        a, b, c = torch.from_numpy(self.points)[faces].unbind(1)
        areas = torch.linalg.cross(b - a, c - a).repeat_interleave(3, 0)
        normals = torch.zeros(len(vertices), 3).index_add_(0, faces.flatten(), areas)
        self.normals = torch.nn.functional.normalize(normals).numpy()

    def gap(self, ours, theirs):
        """How near two regions come. Below zero, how deep the first is inside the second."""
        tree = KDTree(self.points[theirs], balanced_tree=False)
        distances, nearest = tree.query(self.points[ours], distance_upper_bound=40)
        near = np.isfinite(distances)
        if not near.any():
            return 40.0
        distances, ours, nearest = distances[near], ours[near], theirs[nearest[near]]
        heights = ((self.points[ours] - self.points[nearest]) * self.normals[nearest]).sum(1)
        # A point off to one side of a region's rim is neither above nor below it.
        over_surface = (distances**2 - heights**2 < 8**2) & ((heights > 0) | (-heights > 0.7 * distances))
        return float(np.where(over_surface, heights, distances).min())


def surfaces(body, motion):
    return (Surface(body, vertices) for vertices in dressed(body)[0].pose(motion))


def finger_gaps(body, surface):
    """Between the outer two bones of each right digit, and each other digit and the palm."""
    gaps = {}
    for finger in FINGERS:
        outer = region(body, f"right_{finger}3", *([] if finger == "thumb" else [f"right_{finger}2"]))
        for other in (*FINGERS, "wrist"):
            if other != finger:
                gaps[finger, other] = surface.gap(outer, region(body, f"right_{other}"))
    return gaps


def limb_gaps(body, surface):
    """Of the hands to the head and trunk and to each other, and of the right hand and arm to the left arm."""
    right, left = hand(body, "right"), hand(body, "left")
    right_arm, left_arm = (region(body, f"{side}_shoulder", f"{side}_elbow") for side in ("right", "left"))
    trunk = trunk_and_head(body)
    pairs = {
        "right to body": [(right, trunk)],
        "left to body": [(left, trunk)],
        "hand to hand": [(right, left), (left, right)],
        "across the arms": [(right, left_arm), (left, right_arm), (right_arm, left_arm)],
        "forearms to body": [(region(body, "right_elbow", "left_elbow"), trunk)],
    }
    return {name: min(surface.gap(*pair) for pair in regions) for name, regions in pairs.items()}
