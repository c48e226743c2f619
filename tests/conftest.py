import os
from pathlib import Path

import pytest

os.environ.update(WANDB_MODE="offline", WANDB_ERROR_REPORTING="false")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real corpora are not at ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def body():
    from spoken2sign.body.model import Body

    return Body.load()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["SPOKEN2SIGN_CACHE"] = str(tmp_path_factory.mktemp("cache"))
