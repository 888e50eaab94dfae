import pytest

from slotfill.core.cue_weights import read_cue_weights, write_cue_weights
from slotfill.core.errors import SetupError


def test_weights_come_back(tmp_path):
    write_cue_weights(tmp_path / "new" / "w.json", {"near": 0.5})
    assert read_cue_weights(tmp_path / "new" / "w.json") == {"near": 0.5}


@pytest.mark.parametrize(
    "content, message",
    [("{", "cannot read"), ("[]", "not a slotfill model"), ('{"format": 2, "weights": {}}', "newer slotfill")],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "w.json").write_text(content)
    with pytest.raises(SetupError, match=f"w.json.*{message}"):
        read_cue_weights(tmp_path / "w.json")
