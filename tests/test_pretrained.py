import pytest
import torch

from spoken2sign.errors import InputError
from spoken2sign.pretrained import read_weights

both_formats = pytest.mark.parametrize("zipped", [True, False])


class Toucher:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return exec, (f"open({str(self.path)!r}, 'w')",)


@both_formats
def test_tensors_come_back_and_nothing_runs(zipped, tmp_path):
    weights = torch.nn.Sequential(torch.nn.Conv2d(2, 3, 2), torch.nn.BatchNorm2d(3)).state_dict()
    weights["view"] = weights["0.weight"][1:].transpose(0, 2)
    weights["half"] = torch.randn(5).half()
    saved = {"state_dict": weights, "meta": Toucher(tmp_path / "ran")}
    torch.save(saved, tmp_path / "a.pth", _use_new_zipfile_serialization=zipped)
    torch.testing.assert_close(read_weights(tmp_path / "a.pth", "weights"), dict(weights), rtol=0, atol=0)
    assert not (tmp_path / "ran").exists()


@both_formats
def test_a_file_cut_anywhere_is_refused(zipped, tmp_path):
    file = tmp_path / "a.pth"
    torch.save({"a": torch.ones(40), "b": torch.ones(3)}, file, _use_new_zipfile_serialization=zipped)
    whole = file.read_bytes()
    for length in range(len(whole)):
        file.write_bytes(whole[:length])
        with pytest.raises(InputError, match="a.pth is not weights"):
            read_weights(file, "weights")
