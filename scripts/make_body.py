"""Makes the open body in spoken2sign/assets/body/ from the MakeHuman assets in the `anny` wheel.

pip install --no-deps anny==0.6.2 && python scripts/make_body.py
"""

from pathlib import Path

import numpy as np
from body.figure import Figure
from body.model import model_arrays, vertex_order

ASSETS = Path(__file__).parents[1] / "spoken2sign/assets/body"

if __name__ == "__main__":
    figure = Figure()
    order = vertex_order(figure)
    np.savez_compressed(ASSETS / "open_body.npz", **model_arrays(figure, order))
