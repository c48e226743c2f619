from dataclasses import replace

import numpy as np
import pytest
import torch
from toy_sentences import random_points

from spoken2sign.errors import InputError
from spoken2sign.keypoints.record import FACE, HANDS, Keypoints
from spoken2sign.motion import Motion
from spoken2sign.networks.blueprints import rebuild
from spoken2sign.networks.coordinates import CoordinateEncoder
from spoken2sign.networks.encoder import Encoder
from spoken2sign.networks.heatmaps import draw_heatmaps
from spoken2sign.networks.inputs import mirrored, resampled, stack_views
from spoken2sign.networks.jitter import Jitter
from spoken2sign.networks.s3d import S3D
from spoken2sign.networks.two_stream import S3DEncoder
from spoken2sign.networks.views import motion_points, project


def clip(frames, seed=0):
    points = random_points(frames, seed)
    return Keypoints(points[..., :2].copy(), points[..., 2].copy(), (210, 260), 25.0)


def encode(encoder, *clips):
    return encoder.eval()(stack_views([[one] for one in clips])).pooled()


@pytest.mark.parametrize("stride", [1, 2])
def test_coordinates_depend_on_neither_the_batch_nor_the_camera(stride):
    encoder, short = CoordinateEncoder(16, 2, stride=stride), clip(7)
    alone = encode(encoder, short)[0]
    with_others = encode(encoder, short, replace(short, xy=short.xy * 3 + 50), clip(12, 1))
    torch.testing.assert_close(with_others[:2], alone.expand(2, -1), atol=1e-4, rtol=0)
    assert (with_others[2] - alone).abs().max() > 0.01


def test_unseen_points_and_an_untrained_face_change_nothing():
    encoder, first, second = CoordinateEncoder(16, 1), clip(6), clip(6)
    first.confidence[2:4, HANDS[0]] = second.confidence[2:4, HANDS[0]] = 0
    second.xy[2:4, HANDS[0]] += 500
    second.confidence[:, FACE] = 0
    torch.testing.assert_close(encode(encoder, first), encode(encoder, second))
    assert encode(encoder, replace(first, confidence=first.confidence * 0)).isfinite().all()


def test_mirrored_keypoints_are_those_of_the_mirrored_motion(body):
    motion = Motion.from_pose(torch.randn(2, 55, 3, generator=torch.manual_seed(0)) * 0.2, 25)
    seen, wanted = (project(motion_points(one, body), 25) for one in (motion, motion.mirrored()))
    np.testing.assert_allclose(mirrored(seen).xy[seen.confidence > 0], wanted.xy[seen.confidence > 0], atol=1)


def test_resampling_does_not_blend_with_an_unseen_point():
    keypoints = clip(4)
    keypoints.confidence[1, 0] = 0
    halved = resampled(keypoints, 2)
    np.testing.assert_allclose(halved.xy[1], keypoints.xy[2:].mean(0), rtol=1e-5)
    assert halved.confidence[:, 0].tolist() == [0, 1] and halved.fps == 12.5


def test_heatmaps_are_the_papers_gaussians():
    points = torch.tensor([[[[52.5, 195, 1], [52.5, 195, 0]]]])
    seen, unseen = draw_heatmaps(points, torch.tensor([[210.0, 260]]), 112, 8 / 260)[0, :, 0]
    down, across = torch.meshgrid(
        *((torch.arange(112) + 0.5) / 112 * side for side in (260, 210)), indexing="ij"
    )
    wanted = 2 * torch.exp(-((across - 52.5) ** 2 + (down - 195) ** 2) / (2 * 8**2)) - 1
    torch.testing.assert_close(seen, wanted, atol=1e-4, rtol=0)
    assert (unseen == -1).all()


@pytest.mark.parametrize("seed", range(4))
def test_jitter_moves_pictures_and_keypoints_together(seed):
    keypoints, frames = clip(4), torch.zeros(4, 260, 210, 3, dtype=torch.uint8)
    keypoints.xy[:, 0], frames[:, 86:94, 66:74] = (70, 90), 255
    jitter = Jitter(area=0.6, aspect=1.3, tilt=20, mirror=0.5)
    [moved], pictures = jitter([keypoints], 6, np.random.default_rng(seed), frames, 64)
    light = pictures[0, 0].float() / pictures[0, 0].sum()
    found = [light.sum(axis) @ (torch.arange(64) + 0.5) / 64 for axis in (0, 1)]
    np.testing.assert_allclose(np.multiply(found, (210, 260)), moved.xy[0, 0], atol=1)
    assert len(moved) == len(pictures) == 6 and np.abs(moved.xy[0, 0] - (70, 90)).max() > 2


def test_the_two_streams_have_the_published_sizes_and_inform_each_other():
    with torch.device("meta"):
        full = S3DEncoder(("video", "heatmaps"), pyramid=True)
        assert sum(weight.numel() for weight in S3D(3, 5).parameters()) == 7_910_048
    assert (full.widths, full.pyramid_widths, full.stride, len(full.points)) == (
        (832, 832),
        (480, 192),
        4,
        79,
    )

    encoder = S3DEncoder(("video", "heatmaps"), pyramid=True, side=16, thinning=16)
    black, noise = torch.randint(0, 255, (2, 10, 3, 32, 32), dtype=torch.uint8)
    plain, other_video, other_points = (
        encoder(stack_views([[points]], [video]))
        for points, video in ((clip(10), black), (clip(10), noise), (clip(10, 1), black))
    )
    assert plain.lengths.tolist() == [3] and plain.pyramids[1][1].shape == (1, 6, 12)
    assert not torch.allclose(plain.streams[1], other_video.streams[1])
    assert not torch.allclose(plain.streams[0], other_points.streams[0])


def test_kinetics_weights_load_into_both_streams(tmp_path):
    published, path = S3D(3, 5, thinning=16), str(tmp_path / "kinetics.pt")
    torch.save({f"module.base.{name}": value for name, value in published.state_dict().items()}, path)
    encoder = S3DEncoder(("video", "heatmaps"), thinning=16, weights=path).train()
    encoder.load_pretrained()
    video, heatmaps = encoder.backbones
    torch.testing.assert_close(video.blocks.state_dict(), published.blocks[:4].state_dict())
    torch.testing.assert_close(heatmaps.blocks[1:].state_dict(), published.blocks[1:4].state_dict())
    assert not video.blocks[0].training and not any(one.requires_grad for one in video.blocks[0].parameters())
    for wrong in (S3DEncoder(thinning=8, weights=path), S3DEncoder(thinning=16, weights="absent.pt")):
        with pytest.raises(InputError, match="github.com/kylemin/S3D"):
            wrong.load_pretrained()


def test_a_blueprint_builds_only_loaded_encoders():
    assert rebuild(Encoder, CoordinateEncoder(8, depth=1).blueprint, "a.ckpt").widths == (8,)
    with pytest.raises(InputError, match="a.ckpt was trained with collections.Counter"):
        rebuild(Encoder, {"class_path": "collections.Counter", "init_args": {}}, "a.ckpt")
