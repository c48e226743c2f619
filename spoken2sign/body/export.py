"""Writes the open body as a whole SMPL-X model file."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import torch

from spoken2sign.body.anatomy import HINGES, Anatomy, hinge_radians
from spoken2sign.body.layout import FINGERS, SIDES
from spoken2sign.body.model import OPEN_BODY, Body
from spoken2sign.errors import InputError
from spoken2sign.files import open_npz, whole_file
from spoken2sign.motion import FILE_JOINTS, JOINT_COUNT


def export_body(path: str | Path) -> None:
    """Adds what `smplx` needs and the shipped file leaves out: pose correctives and hand bases."""
    path = Path(path)
    if path.suffix != ".npz":
        raise InputError(f"{path} does not end in .npz, as `smplx` needs. Name it like SMPLX_NEUTRAL.npz.")
    if path.is_file() and not _is_open_body(path):
        raise InputError(
            f"{path} exists and is not the open body; it may be a licensed file. Give another path."
        )
    with open_npz(OPEN_BODY, "the open body") as shipped:
        arrays = dict(shipped)
    arrays["posedirs"] = np.zeros((len(arrays["v_template"]), 3, 9 * (JOINT_COUNT - 1)), np.float32)
    for side in SIDES:
        arrays[f"hands_mean{side[0]}"], arrays[f"hands_components{side[0]}"] = _hand_basis(side)
    with whole_file(path) as partial:
        np.savez_compressed(partial, allow_pickle=False, **arrays)


def _is_open_body(path: Path) -> bool:
    with suppress(InputError):
        return Body.load(path).has_named_expressions
    return False


def _hand_basis(side: str) -> tuple[np.ndarray, np.ndarray]:
    """The relaxed hand, and 45 orthonormal directions of which the first five curl one finger each."""
    curls = [
        [hinge.name.startswith(f"{side}_{finger}") and "flex" in hinge.name for hinge in HINGES]
        for finger in FINGERS
    ]
    angles = hinge_radians("rest") + 0.1 * torch.tensor([[False] * len(HINGES), *curls])
    poses = Anatomy(Body.load()).to_rotvecs(angles)[:, FILE_JOINTS[f"{side}_hand_pose"]].flatten(1).numpy()
    basis, triangle = np.linalg.qr((poses[1:] - poses[0]).T, mode="complete")
    basis[:, : len(FINGERS)] *= np.sign(np.diag(triangle))
    return poses[0], basis.T
