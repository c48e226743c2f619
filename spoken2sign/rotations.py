"""`roma`, imported without torch's compiler, which would add half as much again to the start of a command."""

from types import SimpleNamespace

import torch

__all__ = ["roma"]

if "_dynamo" in vars(torch):
    import roma
else:
    # roma calls `torch._dynamo.disable` as it loads. Torch's deferred form of that call does the same job.
    vars(torch)["_dynamo"] = SimpleNamespace(disable=torch._disable_dynamo)
    try:
        import roma
    finally:
        del vars(torch)["_dynamo"]
