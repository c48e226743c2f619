"""`prior`: learn a pose prior for the fitter."""

import argparse
from collections.abc import Sequence
from pathlib import Path

lazy import torch

from spoken2sign.errors import InputError
lazy from spoken2sign.body.model import Body
lazy from spoken2sign.fitting.licensed_poses import hand_pca_poses, vposer_poses
lazy from spoken2sign.fitting.prior import PARTS, Prior
lazy from spoken2sign.fitting.prior_learning import learn_prior
lazy from spoken2sign.motion import Motion


def run(verb: str, arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="spoken2sign prior",
        description="Learns a pose prior, for the --prior of `estimate` and `dictionary build`.",
    )
    parser.add_argument(
        "motions", nargs="*", type=Path, metavar="MOTION", help="a motion .npz, or a folder of them"
    )
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="PRIOR.npz")
    parser.add_argument("--vposer", metavar="PATH", help="take trunk and arms from this VPoser snapshot")
    parser.add_argument("--hand-pca", action="store_true", help="take the hands from the PCA in --body")
    parser.add_argument("--body", metavar="PATH", help="licensed SMPL-X files, in place of the open body")
    options = parser.parse_args(arguments)
    files = [
        file
        for path in options.motions
        for file in _motion_files(path)
        if file.resolve() != options.output.resolve()
    ]
    if not (files or options.vposer or options.hand_pca):
        raise InputError("There is nothing to learn from. Give motion files, --vposer or --hand-pca.")

    if options.output.exists():
        try:
            Prior.load(options.output)
        except InputError as error:
            raise InputError(
                f"{options.output} is not a prior, and would be overwritten. Choose another name."
            ) from error
    body = Body.load(options.body)
    poses: dict[str, torch.Tensor] = {}
    if files:
        poses |= dict.fromkeys(PARTS, torch.cat([Motion.load(file).pose_rotvecs for file in files]))
    if options.vposer:
        poses |= dict.fromkeys(("trunk", "arm"), vposer_poses(options.vposer))
    if options.hand_pca:
        poses["hand"] = hand_pca_poses(body)
    learn_prior(poses, body).save(options.output)
    print(options.output)


def _motion_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (found := sorted(file for file in path.rglob("[!.]*") if file.suffix.lower() == ".npz")):
        raise InputError(f"There is no motion .npz in {path}. `spoken2sign estimate` writes them.")
    return found
