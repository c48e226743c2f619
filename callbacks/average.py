from lightning.pytorch.callbacks import WeightAveraging
from torch import Tensor


class WeightAverage(WeightAveraging):
    def __init__(self, decay: float = 0.997) -> None:
        """Validates and saves a moving average of the weights.

        Args:
            decay: The average's share at each step. It starts lower, so a short run forgets its random start.
        """
        super().__init__(use_buffers=False, multi_avg_fn=self.update)
        self.decay = decay

    def update(self, averages: list[Tensor], weights: list[Tensor], count: Tensor) -> None:
        share = max(1 - self.decay, 3 / (int(count) + 3))
        for average, weight in zip(averages, weights, strict=True):
            average.lerp_(weight, share)
