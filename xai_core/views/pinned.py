"""Pinned cases, and what came of them."""

from collections.abc import Iterator, Sequence

import pandas as pd

from xai_core.analysis.pinned import PinOutcome
from xai_core.base.errors import XaiError
from xai_core.base.names import counted
from xai_core.views.blocks import FLAG, Block, Say, Table, number, section


def pins_table(outcomes: Sequence[PinOutcome]) -> pd.DataFrame:
    def got(own: PinOutcome) -> str:
        if not own.measured:
            return own.error or ""
        value = number(own.measured.value, "+.2f" if own.pin.demand.edit else ".2f")
        return value + f" ± {number(own.measured.margin)}" * bool(own.measured.margin)

    return pd.DataFrame(
        {
            "Result": f"{FLAG} " * (not own.holds and own.state != "not run") + own.state,
            "Candidate": own.pin.candidate,
            "Item": own.dimension.item,
            "Dimension": own.dimension.name,
            "Must": own.pin.demand.title,
            "Got": got(own),
        }
        for own in outcomes
    )


@section
def pins_section(outcomes: Sequence[PinOutcome]) -> Iterator[Block]:
    if not (run := [own for own in outcomes if own.state != "not run"]):
        raise XaiError("Not run: this version has not had the pinned cases.")
    of_all = f"of {counted(len(outcomes), 'pinned case')}"
    if failing := sum(not own.holds for own in run):
        yield Say(f"It fails {failing:,} {of_all}.", "flag")
    else:
        yield Say(f"It passes {len(run):,} {of_all}.")
    note = "A noisy scorer is asked eight times, and fails where its whole interval is outside."
    yield Table("pinned-cases", pins_table(outcomes), pins_table(outcomes), note, personal=True)
