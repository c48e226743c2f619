"""MediaPipe's networks, run by OpenVINO on one thread."""

import sys
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from spoken2sign.errors import InputError
from spoken2sign.keypoints.footage import Picture
from spoken2sign.keypoints.holistic.regions import Points, Region, as_points
from spoken2sign.keypoints.holistic.weights import model_file

SAME_OBJECT = 0.3  # the overlap of two boxes, over their union


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2


@dataclass(frozen=True)
class Network:
    name: str
    size: int
    outputs: tuple[int, ...]  # what leads only to the others is not computed

    def run(self, pixels: Float[np.ndarray, "size size 3"]) -> tuple[np.ndarray, ...]:
        return _compiled(self).infer(pixels[None], share_inputs=True).to_tuple()

    def look(self, picture: Picture, region: Region) -> tuple[np.ndarray, ...]:
        return self.run(region.cut(picture, self.size) * np.float32(1 / 255))


@cache
def _compiled(network: Network) -> Any:
    # OpenVINO's converter reports its import to Intel. This makes the package load without it.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    import openvino

    core, file = openvino.Core(), model_file(network.name)
    try:
        model = core.read_model(file)
    except RuntimeError as error:
        raise InputError(f"{file} is damaged. Delete it, and run `spoken2sign download`.") from error
    model = openvino.Model([model.output(index) for index in network.outputs], model.get_parameters())
    # Some processors would otherwise compute in 16 bits, and give other keypoints.
    options = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False}
    return core.compile_model(model, "CPU", options).create_infer_request()


class Detection(NamedTuple):
    corners: Points  # top left and bottom right
    points: Points


@dataclass(frozen=True)
class Detector(Network):
    """Scores a box at each anchor of some grids."""

    anchors_by_stride: tuple[tuple[int, int], ...]

    def find(self, picture: Picture, region: Region) -> list[Detection]:
        """Surest first. Boxes that overlap are averaged by their scores."""
        offsets, logits = self.run(region.cut(picture, self.size, black_border=True) / np.float32(127.5) - 1)
        kept = np.flatnonzero(logits > 0)
        scores, offsets = sigmoid(logits.ravel()[kept]), offsets[0, kept]
        offsets = offsets.reshape(len(kept), offsets.shape[-1] // 2, 2) / self.size
        centres, sizes, anchors = offsets[:, :1], offsets[:, 1:2], _anchors(self)[kept, None]
        shapes = anchors + np.concatenate([centres - sizes / 2, centres + sizes / 2, offsets[:, 2:]], 1)
        found = []
        while len(scores):
            best = scores.argmax()
            shared = np.minimum(shapes[:, 1], shapes[best, 1]) - np.maximum(shapes[:, 0], shapes[best, 0])
            overlap, areas = shared.clip(0).prod(1), (shapes[:, 1] - shapes[:, 0]).prod(1)
            same = overlap > SAME_OBJECT * (areas + areas[best] - overlap)
            same[best] = True
            points = region.place(as_points(np.average(shapes[same], 0, scores[same])))
            found.append(Detection(points[:2], points[2:]))
            shapes, scores = shapes[~same], scores[~same]
        return found


@cache
def _anchors(detector: Detector) -> Float[np.ndarray, "anchors 2"]:
    grids = []
    for stride, count in detector.anchors_by_stride:
        steps = np.arange(stride / 2, detector.size, stride) / detector.size
        grids.append(np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2).repeat(count, 0))
    return np.concatenate(grids)


PERSON = Detector("pose_detection", 224, (0, 1), ((8, 2), (16, 2), (32, 6)))
NEAR_FACE = Detector("face_detection_short_range", 128, (0, 1), ((8, 2), (16, 6)))
FAR_FACE = Detector("face_detection_full_range_sparse", 192, (0, 1), ((4, 1),))  # up to five metres
POSE = Network("pose_landmark_full", 256, (0, 1, 3, 4))
HAND_CROP = Network("hand_recrop", 256, (0,))
HAND = Network("hand_landmark_full", 224, (0, 1, 2, 3))
FACE = Network("face_landmark", 192, (0, 1))
