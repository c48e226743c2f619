"""Top-down whole-body models of mmpose, by default the paper's HRNet."""

import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import numpy as np
import yaml
lazy import torch

from spoken2sign.errors import InputError
from spoken2sign.keypoints import holistic
from spoken2sign.keypoints.cache import cache_folder, file_digest
from spoken2sign.keypoints.footage import Footage
from spoken2sign.keypoints.holistic.faces import View, find_views, most_active
from spoken2sign.keypoints.readers import OUTSIDE_CONFIDENCE
from spoken2sign.keypoints.record import POINT_COUNT, SHOULDERS, Keypoints
lazy from spoken2sign.pretrained import read_weights

PAPER_CONFIG = "td-hm_hrnet-w48_dark-8xb32-210e_coco-wholebody-384x288"
PAPER_WEIGHTS = "hrnet_w48_coco_wholebody_384x288_dark-f5726563_20200918.pth"
PAPER_WEIGHTS_URL = f"https://download.openmmlab.com/mmpose/top_down/hrnet/{PAPER_WEIGHTS}"
INSTALL = (
    "pip install onedl-mmengine json-tricks munkres six",
    "pip install --no-deps mmcv-lite==2.2.0 mmpose==1.3.2",
)
# mmpose imports these for training and for other models. They need a compiler or another torch.
UNUSED_IMPORTS = (
    *("xtcocotools", "xtcocotools.coco", "xtcocotools.cocoeval", "xtcocotools.mask"),
    *("mmdet", "mmdet.utils", "mmcv.ops", "mmpose.visualization.simcc_vis"),
)
GPU_BATCH = 32
NOBODY_SCORE = 0.3  # a top-down model draws a body on any picture, with scores under this


class Mmpose:
    """`model` is the paper's weights, or a YAML file of `config`, `weights` and optionally `options`."""

    def __init__(self, model: str) -> None:
        self.package = _installed_package()
        path = Path(model).expanduser() if model else cache_folder() / "mmpose" / PAPER_WEIGHTS
        is_description = path.suffix.lower() in (".yaml", ".yml")
        self.config, self.weights, self.options = (
            _read_description(path) if is_description else (PAPER_CONFIG, path, {})
        )
        if not self.weights.is_file():
            remedy = "Check the path." if model else f"Download {PAPER_WEIGHTS_URL} to that place."
            raise InputError(f"There are no mmpose weights at {self.weights}. {remedy}")
        # Configs are Python, so only mmpose's own are run.
        configs = {
            file.stem: file for file in (self.package / ".mim" / "configs").glob("wholebody_2d*/**/*.py")
        }
        if self.config not in configs:
            raise InputError(
                f"{path}: mmpose has no whole-body config {self.config!r}. Name one, such as {PAPER_CONFIG}."
            )
        self.config_file = configs[self.config]

    def settings(self) -> str:
        described = repr((self.config, self.options, file_digest(self.weights)))
        return f"mmpose-1-{hashlib.sha256(described.encode()).hexdigest()[:12]}"

    def devices(self) -> list[str]:
        cores = holistic.devices()  # MediaPipe finds the person, which a top-down model cannot
        return [f"cuda:{number}" for number in range(torch.cuda.device_count())] or cores

    def detect(self, footage: Footage, device: str) -> dict[str, np.ndarray]:
        def track(view: View, every: int = 1) -> dict[str, np.ndarray]:
            crops, size = (
                (view.of(picture) for picture in footage.pictures(every)),
                next(footage.pictures()).shape[1::-1],
            )
            points = np.array(
                list(_predict(_load_model(self, device), crops, 1 if device == "cpu" else GPU_BATCH))
            )
            points[..., :2] += view.crop[0]
            return {"points": points, "size": np.array(size), "fps": np.array(footage.fps / every)}

        views = find_views(footage, always_crop=True)
        return track(most_active(views, footage, lambda view, every: self.to_keypoints(track(view, every))))

    def to_keypoints(self, detected: dict[str, np.ndarray]) -> Keypoints:
        xy, scores = detected["points"][..., :2], detected["points"][..., 2].clip(0, 1)
        width, height = detected["size"].tolist()
        somebody = scores[:, SHOULDERS].mean(1, keepdims=True) >= NOBODY_SCORE
        inside = ((xy >= 0) & (xy <= (width, height))).all(-1)
        confidence = np.where(inside, scores, scores.clip(max=OUTSIDE_CONFIDENCE)) * somebody
        return Keypoints(np.nan_to_num(xy), confidence, (width, height), float(detected["fps"]))


def _installed_package() -> Path:
    found = find_spec("mmpose")
    if not (found and found.origin):
        raise InputError(f"mmpose is not installed. Run `{'` and `'.join(INSTALL)}`.")
    return Path(found.origin).parent


def _read_description(path: Path) -> tuple[str, Path, dict[str, Any]]:
    try:
        fields = yaml.safe_load(path.read_bytes())
        if unknown := fields.keys() - {"config", "weights", "options"}:
            raise ValueError(f"{unknown.pop()} is unknown")
        weights = path.parent / Path(fields["weights"]).expanduser()
        return str(fields.get("config", PAPER_CONFIG)), weights, dict(fields.get("options") or {})
    except (OSError, yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} does not describe an mmpose model: {error}. Give it `weights` and `config`."
        ) from error


@cache
def _load_model(chosen: Mmpose, device: str) -> Any:
    sys.modules.update({name: MagicMock() for name in UNUSED_IMPORTS})
    from mmpose.apis import init_model

    options = {"model.backbone.init_cfg": None} | chosen.options  # or it would fetch ImageNet weights
    model = init_model(chosen.config_file, device=device, cfg_options=options)
    try:
        # mmengine's own loader would run whatever the file holds.
        model.load_state_dict(read_weights(chosen.weights, "a file of weights"))
    except RuntimeError as error:
        raise InputError(
            f"{chosen.weights} does not fit {chosen.config}. Name the weights' config in a YAML file."
        ) from error
    return model


def _predict(model: Any, crops: Iterator[np.ndarray], batch_size: int) -> Iterator[np.ndarray]:
    """As `inference_topdown` does, but for several pictures at once."""
    from mmengine.dataset import Compose, pseudo_collate

    prepare = Compose(model.cfg.test_dataloader.dataset.pipeline)

    def sample(crop: np.ndarray) -> Any:
        box = np.array([[0, 0, *crop.shape[1::-1]]], np.float32)
        bgr = np.ascontiguousarray(crop[..., ::-1])
        return prepare({"img": bgr, "bbox": box, "bbox_score": np.ones(1, np.float32), **model.dataset_meta})

    while batch := [sample(crop) for crop in islice(crops, batch_size)]:
        with torch.inference_mode():
            results = model.test_step(pseudo_collate(batch))
        for found in (result.pred_instances for result in results):
            yield (
                np.dstack([found.keypoints, found.keypoint_scores]).reshape(POINT_COUNT, 3).astype(np.float32)
            )
