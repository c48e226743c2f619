"""How long a clip lasts and how far its hands travel. BLEU alone rewards signing that is slow and large."""

import numpy as np

from spoken2sign.keypoints.people import SEEN, shoulder_width
from spoken2sign.keypoints.record import WRISTS, Keypoints

STEP_SECONDS = 0.12  # places are averaged over this long, so that an estimator's jitter is no travel


def hand_travel(keypoints: Keypoints) -> float:
    """Both wrists' paths in the picture, in shoulder widths. An unseen stretch counts as a straight line."""
    steps = (np.arange(len(keypoints)) / keypoints.fps / STEP_SECONDS + 1e-6).astype(int)
    travel = 0.0
    for wrist in WRISTS:
        seen = keypoints.confidence[:, wrist] > SEEN
        _, step, counts = np.unique(steps[seen], return_inverse=True, return_counts=True)
        path = np.stack([np.bincount(step, axis) / counts for axis in keypoints.xy[seen, wrist].T], axis=1)
        travel += float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum())
    return travel / (shoulder_width(keypoints.xy, keypoints.confidence) or np.inf)
