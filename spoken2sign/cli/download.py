"""`spoken2sign download`: the models that find keypoints in video."""

import argparse
from collections.abc import Sequence

lazy from spoken2sign.keypoints.holistic import weights


def run(verb: str, arguments: Sequence[str]) -> None:
    argparse.ArgumentParser(
        prog=f"spoken2sign {verb}",
        description="Download MediaPipe's models, once, into $SPOKEN2SIGN_MODELS or the user's data folder.",
    ).parse_args(arguments)

    if not weights.has_models():
        weights.download_models()
    print(weights.models_folder())
