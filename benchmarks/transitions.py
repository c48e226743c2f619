"""How often a transition takes a hand into the body or the other hand, measured on the full mesh.

python benchmarks/transitions.py [DICTIONARY]
"""

import argparse
import random

import numpy as np
import torch
from scipy.spatial import ConvexHull, KDTree

from spoken2sign import Body, Dictionary, Motion
from spoken2sign.body.layout import JOINT_NAMES
from spoken2sign.connector.distance import DistanceConnector, eased
from spoken2sign.dictionary.builtin import built_in_dictionary
from spoken2sign.dictionary.store import is_letter

VISIBLE_METRES = 0.01
HAND_WORDS = ("wrist", "thumb", "index", "middle", "ring", "pinky")


class MeshDepth:
    """How deep a hand's vertices lie under the nearest skin of the trunk, the head or the other hand."""

    def __init__(self, body: Body) -> None:
        self.body, self.faces = body, body.faces.numpy()
        names = np.array(JOINT_NAMES)[body.skin.weights.argmax(1).numpy()]

        def part(words: tuple[str, ...], side: str = "") -> np.ndarray:
            joints = [name for name in JOINT_NAMES if name.startswith(side) and any(w in name for w in words)]
            return np.flatnonzero(np.isin(names, joints))

        # The inside of the mouth and the eyes face inwards, so a convex hull stands for the head.
        trunk = part(("pelvis", "hip", "spine", "collar", "neck"))
        self.head = part(("head", "jaw"))
        left, right = (part(HAND_WORDS, side) for side in ("left", "right"))
        self.hands = np.concatenate([left, right])[::6]
        self.meetings = [(self.hands, trunk), (right[::3], left), (left[::3], right)]

    def __call__(self, motion: Motion) -> np.ndarray:
        return np.array([self._depth(vertices) for vertices in self.body.vertices(motion).numpy()])

    def _depth(self, vertices: np.ndarray) -> float:
        corners = vertices[self.faces]
        areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normals = np.stack(
            [np.bincount(self.faces.ravel(), areas[:, axis].repeat(3)) for axis in range(3)], 1
        )
        normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
        deepest = 0.0
        for inner, outer in self.meetings:
            distances, nearest = KDTree(vertices[outer]).query(vertices[inner], 4, distance_upper_bound=0.06)
            near = np.isfinite(distances).all(1)
            skin = outer[nearest[near]]
            under = ((vertices[skin] - vertices[inner[near], None]) * normals[skin]).sum(-1)
            # A point that is not squarely under the skin is beside the part's open edge.
            inside = (under > 0.6 * distances[near]).all(1) | (under.min(1) > 0.9 * distances[near, 0])
            deepest = max(deepest, under.min(1)[inside].max(initial=0))
        planes = ConvexHull(vertices[self.head][::8]).equations
        return max(deepest, -(vertices[self.hands] @ planes[:, :3].T + planes[:, 3]).max(1).min())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dictionary", nargs="?")
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    body, choices = Body.load(), random.Random(options.seed)
    dictionary = Dictionary.load(options.dictionary) if options.dictionary else built_in_dictionary()
    glosses = [gloss for gloss in dictionary.glosses() if not is_letter(gloss)]
    names = [choices.sample(glosses, 2) for _ in range(options.pairs)]
    pairs = [
        tuple(dictionary.motion(dictionary.takes(name, 1)[0]).resampled(25) for name in two) for two in names
    ]
    depth, extras = MeshDepth(body), []
    for (before, after), steered in zip(pairs, DistanceConnector(body).connect_all(pairs), strict=True):
        plain = before[-1:].blend(after[:1], eased(torch.linspace(0, 1, len(steered) + 2)))
        plain_depths = depth(plain)
        is_same = torch.allclose(plain[1:-1].pose_rotvecs, steered.pose_rotvecs, atol=1e-4)
        deepest = plain_depths[1:-1].max()
        extras.append(
            np.array([deepest, deepest if is_same else depth(steered).max()]) - plain_depths[[0, -1]].max()
        )
    print(f"{options.pairs} random pairs of {len(glosses)} signs; overlap beyond that at the two signs' ends")
    for name, extra in zip(("interpolation alone", "with detours"), np.transpose(extras), strict=True):
        print(f"{name}: over 1 cm in {(extra > VISIBLE_METRES).mean():.1%}, at worst {extra.max():.3f} m")
    worst = np.argsort([-extra[1] for extra in extras])[:5]
    print("worst:", ", ".join(f"{'>'.join(names[pair])} {100 * extras[pair][1]:.1f} cm" for pair in worst))


if __name__ == "__main__":
    main()
