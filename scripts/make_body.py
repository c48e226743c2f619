"""Makes the open body in spoken2sign/assets/body/ from the MakeHuman assets in the `anny` wheel.

pip install scipy smplx && pip install --no-deps anny==0.6.2 && python scripts/make_body.py
"""

import numpy as np
from body.figure import Figure
from body.model import model_arrays, vertex_order
from body.outfit import outfit_arrays

from spoken2sign.body.model import OPEN_BODY
from spoken2sign.body.outfit import OPEN_OUTFIT

if __name__ == "__main__":
    figure = Figure()
    model = model_arrays(figure, vertex_order(figure))
    np.savez_compressed(OPEN_BODY, **model)
    np.savez_compressed(OPEN_OUTFIT, **outfit_arrays(figure, model))
