"""The fitted mesh over its source."""

import numpy as np
import pytest

from spoken2sign.body.anatomy import Anatomy
from spoken2sign.camera import Camera
from spoken2sign.keypoints.record import ELBOWS, Keypoints
from spoken2sign.motion import Motion
from spoken2sign.rendering.overlay import BLANK, overlay_frames

RED = (255, 0, 0)


@pytest.mark.parametrize("size", [(210, 260), (1921, 1080)])
@pytest.mark.parametrize("source_count", [None, 1, 5])
def test_mesh_and_dots_lie_on_the_source(body, size, source_count):
    motion = Motion.from_pose(Anatomy(body).rest_pose().repeat(2, 1, 1), 25)
    camera = Camera((0.1, 0.0, 2.0), 1.6 * size[1], size)
    xy = camera.project(body.keypoints(motion)).numpy()
    confidence = np.zeros((2, 133), np.float32)
    confidence[:, ELBOWS[0]] = 1
    sources = source_count and [np.full((*size[::-1], 3), RED, np.uint8)] * source_count

    frames = list(overlay_frames(sources, Keypoints(xy, confidence, size, 25), motion, camera, body))

    assert len(frames) == 2
    height, width = frames[0].shape[:2]
    assert height == 512 and width - 512 == pytest.approx(512 * size[0] / size[1], abs=1)
    ground = RED if sources else BLANK
    assert tuple(frames[0][0, 0]) == ground
    assert tuple(frames[1][0, 0]) == (RED if source_count == 5 else BLANK)
    seen, unseen = (frames[0][int(y), int(x)].astype(int) for x, y in xy[0, ELBOWS] * 512 / size[1])
    assert tuple(seen) == (255, 214, 10)
    sleeve = (unseen - 0.4 * np.array(ground)) / 0.6
    assert 100 > sleeve[2] > sleeve[0] > 0
