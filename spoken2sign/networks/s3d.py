"""S3D (Xie et al., 2018), with its layers in the order of the published weights."""

from pathlib import Path

import torch
from torch import Tensor, nn

from spoken2sign.errors import InputError
from spoken2sign.pretrained import read_weights

WHERE_TO_GET = (
    "Download S3D_kinetics400.pt as https://github.com/kylemin/S3D describes, or torchvision's "
    "https://download.pytorch.org/models/s3d-d76dad2f.pth, and give its path as the encoder's `weights`."
)
# Each Inception module's channels: the plain branch, two narrowed and widened ones, and the pooled one.
INCEPTIONS = (
    ((64, 96, 128, 16, 32, 32), (128, 128, 192, 32, 96, 64)),
    (
        (192, 96, 208, 16, 48, 64),
        (160, 112, 224, 24, 64, 64),
        (128, 128, 256, 24, 64, 64),
        (112, 144, 288, 32, 64, 64),
        (256, 160, 320, 32, 128, 128),
    ),
    ((256, 160, 320, 32, 128, 128), (384, 192, 384, 48, 128, 128)),
)


def unit(inputs: int, outputs: int, time: int = 1, space: int = 1, stride: int = 1) -> nn.Sequential:
    kernel = (time, space, space)
    strides, padding = ([stride if size > 1 else 1 for size in kernel], [size // 2 for size in kernel])
    convolution = nn.Conv3d(inputs, outputs, kernel, strides, padding, bias=False)  # type: ignore[arg-type]
    return nn.Sequential(convolution, nn.BatchNorm3d(outputs, eps=1e-3), nn.ReLU(inplace=True))


def separable(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(unit(inputs, outputs, 1, size, stride), unit(outputs, outputs, size, 1, stride))


class Inception(nn.Module):
    def __init__(self, inputs: int, channels: list[int]) -> None:
        super().__init__()
        plain, first_narrow, first, second_narrow, second, pooled = channels
        self.width = plain + first + second + pooled
        self.branches = nn.ModuleList(
            [
                unit(inputs, plain),
                nn.Sequential(unit(inputs, first_narrow), separable(first_narrow, first, 3)),
                nn.Sequential(unit(inputs, second_narrow), separable(second_narrow, second, 3)),
                nn.Sequential(nn.MaxPool3d(3, 1, 1), unit(inputs, pooled)),
            ]
        )

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([branch(features) for branch in self.branches], dim=1)


class S3D(nn.Module):
    """Its first `count` blocks. Blocks 1, 4 and 5 halve time, and each halves the picture."""

    def __init__(self, channels: int, count: int, thinning: int = 1) -> None:
        super().__init__()
        stem, second = 64 // thinning, 192 // thinning
        space_pool = nn.MaxPool3d((1, 3, 3), (1, 2, 2), (0, 1, 1))
        self.widths = [stem, second]
        self.blocks = nn.ModuleList(
            [
                separable(channels, stem, 7, stride=2),
                nn.Sequential(space_pool, unit(stem, stem), separable(stem, second, 3)),
            ]
        )
        pools = (space_pool, nn.MaxPool3d(3, 2, 1), nn.MaxPool3d(2, 2))
        for pool, modules in zip(pools[: count - 2], INCEPTIONS, strict=False):
            block, width = nn.Sequential(pool), self.widths[-1]
            for sizes in modules:
                block.append(inception := Inception(width, [max(1, size // thinning) for size in sizes]))
                width = inception.width
            self.blocks.append(block)
            self.widths.append(width)

    def load_kinetics(self, path: str) -> None:
        """Matches tensors by order, as releases name them differently. Heatmaps keep their first layer."""
        if not Path(path).expanduser().is_file():
            raise InputError(f"There are no S3D weights at {path}. {WHERE_TO_GET}")
        own = [tensor for tensor in self.state_dict().values() if tensor.ndim]
        saved = read_weights(Path(path).expanduser(), "the weights of a full S3D")
        given = [tensor for tensor in saved.values() if tensor.ndim][: len(own)]
        if [tensor.shape for tensor in given[1:]] != [tensor.shape for tensor in own[1:]]:
            raise InputError(f"{path} does not hold the weights of a full S3D. {WHERE_TO_GET}")
        for tensor, value in zip(own, given, strict=True):
            if tensor.shape == value.shape:
                tensor.copy_(value)
