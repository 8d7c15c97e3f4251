"""Is this the scorer that made the operational scores?"""

from collections.abc import Iterator

import pandas as pd

from xai_core.analysis.same_scorer import Sameness
from xai_core.base.errors import XaiError
from xai_core.base.names import listed
from xai_core.metrics.sameness import NEAR_ENOUGH
from xai_core.views.blocks import FLAG, Block, Say, Table, caveats_of, interval, section


def verdict(found: Sameness) -> Say:
    column = f"“{found.column}”"
    if not found.matches:
        return Say(f"It is not yet checked that this scorer is the one behind {column}.", "missing")
    if found.verdict == "differs":
        where = f", on {listed(found.differing)}" * (len(found.matches) > 1)
        return Say(
            f"This is not the scorer behind {column}: it differs from those scores by more than "
            f"it differs from itself{where}. Its explanations are not of that scorer. Check the "
            "prompt, the model and the request's fields.",
            "flag",
        )
    if found.verdict == "same":
        return Say(f"It matches {column} about as well as it matches itself.")
    return Say(
        f"No difference from {column} shows beyond chance, but the sample is too small to rule one "
        "out. Check more responses."
    )


@section
def sameness_section(found: Sameness) -> Iterator[Block]:
    yield from caveats_of(found.basis)
    if not found.matches:
        raise XaiError(f"Not run. {verdict(found).text}")
    yield verdict(found)
    shown = pd.DataFrame(
        {
            "Of": name,
            "Candidates": f"{match.shortfall.n:,}",
            "Equal to operational": f"{match.with_operational:.0%}",
            "Equal to itself": f"{match.with_itself:.0%}",
            "Shortfall": interval(match.shortfall, ".0%"),
            "Shift, points": interval(match.shift, "+.2f"),
            "Flag": f"{FLAG} differs" * (name in found.differing),
        }
        for name, match in found.matches.items()
    )
    data = pd.DataFrame(
        {"of": name, "operational": m.with_operational, "itself": m.with_itself, "p": m.p_value}
        | {f"shortfall {part}": value for part, value in m.shortfall._asdict().items()}
        | {f"shift {part}": value for part, value in m.shift._asdict().items()}
        for name, m in found.matches.items()
    )
    yield Table(
        f"same-as-{found.column}",
        shown,
        data,
        "Each response was scored twice. Brackets hold 95% intervals. It counts as the same where "
        f"none differs and the whole shortfall is surely under {NEAR_ENOUGH:.0%}. The shift is "
        "ours less the operational score.",
    )
