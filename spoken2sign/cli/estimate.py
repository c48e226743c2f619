"""`estimate`: fit 3D motion to videos or keypoints."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from spoken2sign.errors import InputError
lazy from spoken2sign.fitting.data import GivenClips
lazy from spoken2sign.fitting.loop import predict
lazy from spoken2sign.fitting.module import SMPLSignX
lazy from spoken2sign.fitting.writer import MotionWriter
lazy from spoken2sign.keypoints.clips import find_clips, parse_size


def run(verb: str, arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="spoken2sign estimate",
        description="Fits 3D motion to each clip and writes DIR/NAME.npz. Earlier fits are kept.",
    )
    parser.add_argument(
        "inputs", nargs="+", type=Path, metavar="INPUT", help="a video, keypoints, or a folder of them"
    )
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR")
    parser.add_argument(
        "--size", metavar="WxH", help="the picture's size, for keypoints that do not record it"
    )
    parser.add_argument(
        "--fps", type=float, metavar="N", help="the frame rate, for clips that do not record it"
    )
    parser.add_argument(
        "--overlay", action="store_true", help="also write NAME.overlay.mp4, with a side view"
    )
    parser.add_argument("--estimator", default="mediapipe", help="mediapipe (default), or mmpose[:WEIGHTS]")
    parser.add_argument("--prior", metavar="FILE", help="a pose prior from `spoken2sign prior`")
    parser.add_argument("--body", metavar="PATH", help="licensed SMPL-X files, in place of the open body")
    options = parser.parse_args(arguments)

    clips = find_clips(options.inputs, parse_size(options.size) if options.size else None, options.fps)
    if options.output.exists() and not options.output.is_dir():
        raise InputError(f"{options.output} is a file. Give a folder for the motion files.")

    writer = MotionWriter(options.overlay)
    predict(
        SMPLSignX(options.body, options.prior), GivenClips(clips, options.estimator), writer, options.output
    )
    fitted = [clip for clip in clips if clip.name not in writer.failures]
    print(*(options.output / f"{clip.name}.npz" for clip in fitted), sep="\n")
    for path in options.inputs:
        if not any(clip.path.absolute().is_relative_to(path.absolute()) for clip in fitted):
            raise InputError(
                f"Nothing in {path} could be fitted, for the reason above. The other inputs were."
            )
