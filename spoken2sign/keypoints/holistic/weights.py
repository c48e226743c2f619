"""Where MediaPipe's models are kept, and their download from Google's own package."""

import hashlib
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import platformdirs

from spoken2sign.errors import InputError
from spoken2sign.files import whole_file

# The last release with the models inside. It is read as an archive, on any system, and never installed.
WHEEL = ("mediapipe==0.10.21", "--python-version=3.12", "--platform=manylinux_2_28_x86_64")
WHEEL_SHA256 = "956eb1ebc275c629e61b085b2cab89c3a5b9e93bad1bb107348d98dafb5a4bb5"
MODELS = (
    *("pose_detection", "pose_landmark_full", "hand_recrop", "hand_landmark_full"),
    *("face_detection_short_range", "face_detection_full_range_sparse", "face_landmark"),
)


def models_folder() -> Path:
    return Path(os.environ.get("SPOKEN2SIGN_MODELS") or platformdirs.user_data_dir("spoken2sign")).absolute()


def model_file(name: str) -> Path:
    return models_folder() / f"{name}.tflite"


def has_models() -> bool:
    return all(model_file(name).is_file() for name in MODELS)


def download_models() -> None:
    """Through pip, which knows the user's index, proxy and certificates."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--dest", folder, *WHEEL]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise InputError(
                f"pip could not download {WHEEL[0]}: {done.stderr.strip().rpartition('\n')[2]}. "
                f"Check the network, or copy the models from another machine into {models_folder()}."
            )
        [wheel] = Path(folder).iterdir()
        if hashlib.sha256(wheel.read_bytes()).hexdigest() != WHEEL_SHA256:
            raise InputError(f"The downloaded {wheel.name} is not the one that Google published. Try again.")
        with zipfile.ZipFile(wheel) as archive:
            members = {Path(member).name: member for member in archive.namelist()}
            for file in map(model_file, MODELS):
                with whole_file(file) as partial:
                    partial.write_bytes(archive.read(members[file.name]))
