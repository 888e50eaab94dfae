import pytest
import torch

from slotfill.core.errors import InputError
from slotfill.training import loop
from slotfill.training.records import read_records


def trained(checkpoint, stop_after=None, seed=0):
    torch.manual_seed(0)
    network, steps = torch.nn.Sequential(torch.nn.Linear(1, 8), torch.nn.Dropout(), torch.nn.Linear(8, 1)), []

    def loss_of(batch, chance):
        if len(steps) == stop_after:
            raise KeyboardInterrupt
        steps.append(batch)
        return (network(torch.tensor(batch)[:, None]) - chance.random()).square().mean()

    items = [float(number) for number in range(20)]
    loop.fit(network, items, [10] * 20, loss_of, loop.Schedule(3, seed, batch=44), checkpoint)
    return torch.cat([parameter.flatten() for parameter in network.parameters()]), len(steps)


def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    whole, steps = trained(tmp_path / "whole.checkpoint")
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "cut.checkpoint", stop_after=6)
    with pytest.raises(InputError, match="other data or options"):
        trained(tmp_path / "cut.checkpoint", seed=1)
    resumed, rest = trained(tmp_path / "cut.checkpoint")
    assert rest == steps - 6
    assert torch.equal(resumed, whole)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "line, message",
    [
        ("{oops", "line 2"),
        ('{"id": 1}', "line 2.*text"),
        ('{"id": 1, "text": "A", "entities": [{"name": "A", "type": "PER", "fills": [%s]}]}', "line 2.*0-9"),
    ],
)
def test_a_bad_record_is_located(tmp_path, line, message):
    path = tmp_path / "records.jsonl"
    path.write_text("\n" + line.replace("%s", '{"slot": "per:age", "start": 0, "end": 9}'))
    with pytest.raises(InputError, match=message):
        read_records([path])
