"""Checks the mmpose estimator on a tiny random HRNet, given a folder with the videos a.mp4 and b.mp4."""

import sys
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import pytest
import torch
import yaml

from spoken2sign.errors import InputError
from spoken2sign.keypoints.clips import analyse, find_clips
from spoken2sign.keypoints.estimators import load_estimator
from spoken2sign.keypoints.footage import Footage
from spoken2sign.keypoints.holistic.faces import find_views
from spoken2sign.keypoints.mmpose import UNUSED_IMPORTS, _load_model, _predict

sys.modules.update({name: MagicMock() for name in UNUSED_IMPORTS})
from mmpose.apis import inference_topdown, init_model  # noqa: E402

folder = Path(sys.argv[1])
options = {"model.head.in_channels": 4, "model.backbone.init_cfg": None}
for stage in (1, 2, 3, 4):
    tiny = {"num_modules": 1, "num_blocks": [1] * stage, "num_channels": [4, 8, 12, 16][:stage]}
    options |= {f"model.backbone.extra.stage{stage}.{name}": value for name, value in tiny.items()}
(folder / "tiny.yaml").write_text(yaml.safe_dump({"weights": "tiny.pth", "options": options}))
(folder / "tiny.pth").touch()
name = f"mmpose:{folder / 'tiny.yaml'}"


class Writes:
    def __reduce__(self):
        return open, (str(folder / "ran"), "w")


torch.manual_seed(0)
reference = init_model(load_estimator(name).config_file, device="cpu", cfg_options=options)
with torch.no_grad():
    reference.head.final_layer.weight *= 5
    reference.head.final_layer.bias[:] = 0.6  # scores as of a person who is there
notes = {"dataset_meta": reference.dataset_meta, "trap": Writes()}
torch.save({"state_dict": reference.state_dict(), "meta": notes}, folder / "tiny.pth")

clips = find_clips([folder / "a.mp4", folder / "b.mp4"])
failures = analyse(clips, name, devices=["cpu", "cpu"])
assert not failures, failures
assert not (folder / "ran").exists()
assert not any(clip.is_analysed("mediapipe") for clip in clips)
for clip in clips:
    [view] = find_views(Footage.open(clip.path), always_crop=True)
    crops = list(map(view.of, clip.pictures()))
    wanted = np.concatenate(
        [inference_topdown(reference, crop[..., ::-1].copy())[0].pred_instances.keypoints for crop in crops]
    )
    assert np.allclose(clip.keypoints(name).xy, wanted + view.crop[0], atol=0.05)

# In batches, as on a GPU. A random model's flat heatmaps leave a few peaks to rounding.
batched = np.array(list(_predict(_load_model(load_estimator(name), "cpu"), iter(crops), batch_size=2)))
assert np.isclose(batched[..., :2], wanted, atol=0.5).mean() > 0.9

with pytest.raises(InputError, match="does not fit td-hm_hrnet-w48"):
    clips[0].keypoints(f"mmpose:{folder / 'tiny.pth'}")
