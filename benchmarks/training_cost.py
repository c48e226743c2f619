"""Times a training step of the paper's networks on a GPU, with random weights, at the configs' batch sizes.

python benchmarks/training_cost.py [--device cuda]
"""

import argparse
import time

import torch
from transformers import MBartConfig, MBartModel

from spoken2sign.networks.inputs import Inputs
from spoken2sign.networks.two_stream import S3DEncoder

FRAMES, SENTENCES, WORDS, GLOSSES = 112, 8, 20, 9


def step_seconds(network: torch.nn.Module, forward, steps: int) -> float:
    optimizer, seconds = torch.optim.Adam(network.parameters(), fused=True), []
    for _ in range(steps):
        start = time.perf_counter()
        optimizer.zero_grad()
        (loss := sum(part.mean() for part in forward())).backward()
        optimizer.step()
        loss.item()  # waits for the GPU
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=torch.device, default="cuda")
    parser.add_argument("--steps", type=int, default=6)
    parser.add_argument("--frames", type=int, default=FRAMES)
    options = parser.parse_args()
    frames = options.frames
    with options.device:
        pictures = torch.randint(256, (1, frames, 3, 224, 224), dtype=torch.uint8)
        inputs = Inputs(
            torch.rand(1, 1, frames, 133, 3), torch.ones(1, 1, 2), torch.tensor([frames]), pictures
        )
        for streams in (("video",), ("heatmaps",), ("video", "heatmaps")):
            encoder = S3DEncoder(streams, pyramid=True)

            def forward(encoder=encoder):
                encoded = encoder(inputs)
                return [*encoded.streams, *(level for pyramid in encoded.pyramids for level in pyramid)]

            rate = frames / step_seconds(encoder, forward, options.steps)
            print(f"S3D on {' and '.join(streams)}: {rate:,.0f} frames a second", flush=True)
        mbart = MBartModel(MBartConfig(vocab_size=4000, use_cache=False))
        text, glosses = (torch.randint(4, 4000, (SENTENCES, length)) for length in (WORDS, GLOSSES))
        seconds = step_seconds(
            mbart, lambda: mbart(input_ids=text, decoder_input_ids=glosses)[:1], options.steps
        )
        print(f"mBART, pruned to 4,000 tokens: {SENTENCES / seconds:,.0f} sentences a second")


if __name__ == "__main__":
    main()
