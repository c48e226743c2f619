"""Pictures and videos of the avatar. Only `Look` is imported here, since the rest loads torch and numba."""

from spoken2sign.rendering.look import Look

__all__ = ["Look"]
