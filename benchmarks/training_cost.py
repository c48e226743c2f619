"""Counts the arithmetic in a training step of the paper's networks, which needs no GPU and no weights.

python benchmarks/training_cost.py
"""

import torch
from torch.utils.flop_counter import FlopCounterMode
from transformers import MBartConfig, MBartModel

from spoken2sign.networks.inputs import Inputs
from spoken2sign.networks.two_stream import S3DEncoder

FRAMES, WORDS, GLOSSES = 64, 20, 9


def gigaflops(forward) -> float:
    with FlopCounterMode(display=False) as counter:
        sum(part.sum() for part in forward()).backward()
    return counter.get_total_flops() / 1e9


with torch.device("meta"):
    pictures = torch.zeros(1, FRAMES, 3, 224, 224, dtype=torch.uint8)
    inputs = Inputs(torch.zeros(1, 1, FRAMES, 133, 3), torch.ones(1, 1, 2), torch.tensor([FRAMES]), pictures)
    for streams in (("video",), ("heatmaps",), ("video", "heatmaps")):
        encoder = S3DEncoder(streams, pyramid=True)

        def forward(encoder=encoder):
            encoded = encoder(inputs)
            return [*encoded.streams, *(level for pyramid in encoded.pyramids for level in pyramid)]

        print(f"S3D on {' and '.join(streams)}: {gigaflops(forward) / FRAMES:.1f} GFLOP a frame")
    mbart = MBartModel(MBartConfig(use_cache=False, attn_implementation="eager"))
    text, glosses = torch.zeros(1, WORDS, 1024), torch.zeros(1, GLOSSES, 1024)
    cost = gigaflops(lambda: mbart(inputs_embeds=text, decoder_inputs_embeds=glosses)[:1])
    print(f"mBART: {cost:.0f} GFLOP a sentence")
