"""Example poses drawn from the priors that come with SMPL-X: VPoser and the hands' principal components."""

from pathlib import Path

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import leaky_relu, linear

from spoken2sign.body.model import Body
from spoken2sign.errors import InputError
from spoken2sign.files import open_npz
from spoken2sign.motion import FILE_JOINTS, JOINT_COUNT
from spoken2sign.pretrained import read_weights
from spoken2sign.rotations import roma

SAMPLES = 20_000
# The decoder's three layers and the slope of its activation, in versions 1 and 2.
DECODERS = (
    (("bodyprior_dec_fc1", "bodyprior_dec_fc2", "bodyprior_dec_out"), 0.2),
    (("vp_model.decoder_net.0", "vp_model.decoder_net.3", "vp_model.decoder_net.5"), 0.01),
)


def vposer_poses(path: str | Path) -> Float[Tensor, "poses 55 3"]:
    """From a VPoser snapshot, or the folder of its download."""
    path = Path(path)
    if path.is_dir():
        path = max((file for file in path.rglob("*") if file.suffix in (".pt", ".ckpt")), default=path)
    if not path.is_file():
        raise InputError(
            f"There is no VPoser snapshot at {path}. Give its .pt or .ckpt file, or their folder."
        )
    what = "a VPoser snapshot of version 1 or 2"
    saved = read_weights(path, what)
    try:
        layers, slope = next(found for found in DECODERS if f"{found[0][0]}.weight" in saved)
        values = _normal(saved[f"{layers[0]}.weight"].shape[1])
        for layer in layers:
            values = linear(values, saved[f"{layer}.weight"], saved[f"{layer}.bias"])
            values = values if layer == layers[-1] else leaky_relu(values, slope)
        rotmats = roma.special_gramschmidt(values.view(SAMPLES, 21, 3, 2))
    except (RuntimeError, StopIteration, LookupError) as error:
        raise InputError(f"{path} is not {what}, or is damaged. Download it again.") from error
    poses = torch.zeros(SAMPLES, JOINT_COUNT, 3)
    poses[:, FILE_JOINTS["body_pose"]] = roma.rotmat_to_rotvec(rotmats)
    return poses


def hand_pca_poses(body: Body) -> Float[Tensor, "poses 55 3"]:
    """With the spread of the scans' coefficients where the file has them, and of one otherwise."""
    if body.has_named_expressions:
        raise InputError("The open body has no hand PCA. Give --body with licensed SMPL-X files.")
    poses = torch.zeros(SAMPLES, JOINT_COUNT, 3)
    with open_npz(body.path, "an SMPL-X model file with hand components") as arrays:
        for side in ("left", "right"):
            mean, components = (
                torch.tensor(arrays[f"hands_{name}{side[0]}"]).float() for name in ("mean", "components")
            )
            coefficients = f"hands_coeffs{side[0]}"
            spread = torch.tensor(arrays[coefficients]).float().std(0) if coefficients in arrays else 1.0
            drawn = mean + (_normal(len(components)) * spread) @ components
            poses[:, FILE_JOINTS[f"{side}_hand_pose"]] = drawn.unflatten(1, (15, 3))
    return poses


def _normal(width: int) -> Float[Tensor, "samples width"]:
    return torch.randn(SAMPLES, width, generator=torch.Generator().manual_seed(0))
