"""A judge's stated reasons over a cohort."""

from collections.abc import Iterator

import pandas as pd

from xai_core.analysis.reasons import Reasons
from xai_core.base.errors import XaiError
from xai_core.base.names import counted
from xai_core.views.blocks import Block, Say, Table, caveats_of, figures_table, interval, section

_LISTED = 20


@section
def reasons_section(found: Reasons) -> Iterator[Block]:
    yield from caveats_of(found.basis)
    if not found.responses:
        raise XaiError("Not run: no stated reasons have been put to the test.")
    mattered, idle, uncited, absent = found.counts.values()
    yield Say(
        f"In {counted(found.responses, 'response')} its reasons cite "
        f"{counted(mattered + idle + absent, 'passage')}, of which {mattered:,} moved the score "
        f"when taken out. {counted(uncited, 'other sentence')} moved it and went unmentioned."
    )
    if absent:
        yield Say(f"It gives {counted(absent, 'quotation')} that the answer does not hold.", "flag")
    shown = pd.DataFrame(
        {
            "Finding": name.capitalize(),
            "Passages": found.counts[name],
            "Candidates with any": interval(share, ".0%"),
        }
        for name, share in found.shares.items()
    )
    note = (
        "Taking out all that is cited lowers the score more than taking out as many other words "
        f"does, by {interval(found.beyond_chance, '+.2f')} points. Brackets hold 95% intervals."
    )
    yield Table("stated-reasons", shown, figures_table("finding", found.shares.items()), note)
    if found.invented:
        quotes = pd.DataFrame(
            [(who, own.quote) for who, own in found.invented],
            columns=["Candidate", "Quotation that is not there"],
        )
        more = f"The first {_LISTED} are shown." * (len(quotes) > _LISTED)
        yield Table("absent-quotations", quotes.head(_LISTED), quotes, more, personal=True)
