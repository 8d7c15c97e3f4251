import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from xai_core import XaiError
from xai_core.scorers.ledger import Ledger
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.spending import Meter, Usage

SETTINGS = ScorerSettings(model="openai:m", price=(1, 1), spend_cap=1000)


@pytest.mark.parametrize("seed", range(5))
def test_meters_that_share_a_ledger_never_pass_its_cap_together(seed):
    Ledger.of_dashboard().set_cap(5.0)

    def spend(number):
        rng, meter = random.Random(100 * seed + number), Meter(Ledger.of_dashboard)
        with suppress(XaiError):
            while True:
                worst = Usage(requests=1, cost=rng.uniform(0.1, 0.5))
                with meter.request(worst, SETTINGS, threading.Event()) as charge:
                    charge(Usage(requests=1, cost=worst.cost * rng.random()))
        return meter.used.cost or 0

    with ThreadPoolExecutor(8) as pool:
        total = sum(pool.map(spend, range(8)))
    assert 4.5 <= total <= 5 and Ledger.of_dashboard().spent()[1] == pytest.approx(total)


def test_a_call_whose_process_died_is_charged_in_full():
    Ledger.of_dashboard().hold(0.4, None, seconds=-1)
    assert Ledger.of_dashboard().spent() == (1, 0.4)


def test_a_model_elsewhere_needs_prices_under_the_dashboards_cap():
    with pytest.raises(XaiError, match="needs the prices"):
        Meter(Ledger.of_dashboard).terms(ScorerSettings(model="openai:m"))
