"""What a cold start loads."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["translate", "--help"], {"torch"}),
        (["dictionary", "build", "--help"], {"torch"}),
        (["translate", "Hello Anna", "-o", "a.npz"], {"torch._dynamo", "lightning", "transformers", "numba"}),
    ],
)
def test_a_command_loads_only_what_it_needs(arguments, unwanted, tmp_path):
    code = "import atexit, runpy, sys; atexit.register(lambda: print(*sys.modules)); "
    code += "runpy.run_module('spoken2sign', run_name='__main__')"
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "spoken2sign.cli" in loaded
    assert not loaded & unwanted


def test_translate_keeps_torch_out_of_garbage_collection():
    code = "import gc, sys; from spoken2sign.cli import main; main(['translate', 'Hello', '--json']); "
    code += "tensor = sys.modules['torch'].Tensor; assert not any(one is tensor for one in gc.get_objects())"
    subprocess.run([sys.executable, "-c", code], check=True)
