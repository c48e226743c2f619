"""Vector helpers in numpy, whose calls on a handful of points cost a fraction of torch's."""

import numpy as np
from jaxtyping import Float

Points = Float[np.ndarray, "*batch 3"]
Rotmats = Float[np.ndarray, "*batch 3 3"]

MIRROR = np.array([-1.0, 1.0, 1.0])
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def length(vectors: Points) -> Float[np.ndarray, "*batch 1"]:
    return np.sqrt((vectors * vectors).sum(-1, keepdims=True))


def unit(vectors: Points) -> Points:
    return vectors / np.maximum(length(vectors), 1e-9)


def cross(a: Points, b: Points) -> Points:
    return a[..., _NEXT] * b[..., _LAST] - a[..., _LAST] * b[..., _NEXT]


def turned(rotmats: Rotmats, vectors: Points) -> Points:
    return (rotmats @ vectors[..., None])[..., 0]


def frame(first: Points, second: Points) -> Rotmats:
    """Columns: `first`, `second` made square to it, and their cross product."""
    first = unit(first)
    second = unit(second - first * (first * second).sum(-1, keepdims=True))
    return np.stack([first, second, cross(first, second)], -1)


def about(axis: Points, radians: np.ndarray) -> Rotmats:
    """Rotations about one unit axis."""
    skew, radians = cross(np.eye(3), axis), np.asarray(radians)[..., None, None]
    return np.eye(3) + np.sin(radians) * skew + (1 - np.cos(radians)) * (skew @ skew)


def axis_and_angle(rotmat: Rotmats) -> tuple[Points, float]:
    # The eigenvector stays accurate at a half turn, where the skew part vanishes.
    axis = np.linalg.eigh(rotmat + rotmat.T)[1][:, 2]
    sine = (rotmat[_LAST, _NEXT] - rotmat[_NEXT, _LAST]) @ axis
    return axis, float(np.arctan2(sine, np.trace(rotmat) - 1))


def hinge_angles(rotmats: Rotmats, axes: Float[np.ndarray, "slots 3"]) -> Points:
    """The turns about three square axes, each carried by the one before, that make up a rotation."""
    local = axes @ rotmats @ axes.T
    first = np.arctan2(-local[..., 1, 2], local[..., 2, 2])
    third = np.arctan2(-local[..., 0, 1], local[..., 0, 0])
    second = np.arcsin(local[..., 0, 2].clip(-1, 1))
    return np.stack([first, second, third], -1) * np.sign(cross(axes[0], axes[1]) @ axes[2])
