"""Compares a body with the `smplx` package on the same file."""

import smplx
import torch

from spoken2sign.body.layout import COCO_IN_SMPLX
from spoken2sign.motion import Motion


def random_motion(frames=4):
    random = torch.Generator().manual_seed(0)
    shapes = (frames, 55, 3), (frames, 10), (frames, 3), (10,)
    pose, expression, transl, betas = (torch.randn(shape, generator=random) for shape in shapes)
    pose[:, 23:25] = 0
    return Motion(0.5 * pose, expression, transl, betas, 25.0)


def assert_matches_smplx(body, path):
    motion = random_motion()
    model = smplx.SMPLX(
        str(path), use_pca=False, flat_hand_mean=True, use_face_contour=True, batch_size=len(motion)
    )
    arrays = {name: torch.from_numpy(values) for name, values in motion.to_arrays().items() if name != "fps"}
    theirs = model(**arrays | {"betas": motion.betas.expand(len(motion), -1)})
    for ours, reference in (
        (body.vertices(motion), theirs.vertices),
        (body.joints(motion), theirs.joints[:, :55]),
        (body.keypoints(motion), theirs.joints[:, COCO_IN_SMPLX]),
    ):
        assert (ours - reference).norm(dim=-1).max() < 1e-4
