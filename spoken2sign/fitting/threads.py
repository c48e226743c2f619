"""Spreads independent pieces of a fit over the CPU's cores.

Torch's own threads split each operation, which gains nothing on matrices this small, and stalls on a busy
machine.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

import torch

MOST_THREADS = 4  # beyond this they queue for the interpreter; more processes scale on
_borrowed: ContextVar[int] = ContextVar("threads", default=0)


@contextmanager
def own_threads() -> Iterator[None]:
    """Takes torch's threads for `in_threads`."""
    count = torch.get_num_threads()
    token = _borrowed.set(_borrowed.get() or count)
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(count)
        _borrowed.reset(token)


def thread_count(device: torch.device) -> int:
    return min(_borrowed.get() or torch.get_num_threads(), MOST_THREADS) if device.type == "cpu" else 1


def in_threads[Piece, Result](
    work: Callable[[Piece], Result], pieces: Sequence[Piece], device: torch.device
) -> list[Result]:
    if min(thread_count(device), len(pieces)) == 1:
        return [work(piece) for piece in pieces]
    inference = torch.is_inference_mode_enabled()

    def run(piece: Piece) -> Result:
        with torch.inference_mode(inference), torch.no_grad():
            return work(piece)

    with ThreadPoolExecutor(thread_count(device)) as pool:
        return list(pool.map(run, pieces))
