from types import SimpleNamespace

import pytest

from xai_core.base import progress
from xai_core.base.progress import Progress, RunMonitor


@pytest.mark.parametrize("done_before", [0, 900])
def test_quick_first_steps_and_earlier_runs_do_not_shorten_the_time_left(monkeypatch, done_before):
    clock = SimpleNamespace(monotonic=lambda: seconds)
    monkeypatch.setattr(progress, "time", clock)
    monitor = RunMonitor()
    seconds = 0.0
    for step in range(1, 121):
        seconds += 0.5 if step <= 40 else 3
        monitor.report(Progress(done_before + step, 2000))
        assert (monitor.seconds_left is None) == (step <= 100)
    assert monitor.seconds_left == pytest.approx(3 * (2000 - done_before - 120))
