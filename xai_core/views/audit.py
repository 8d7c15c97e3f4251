"""How edits that should change nothing moved the scores."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from xai_core.analysis.findings import Audit
from xai_core.base.errors import XaiError
from xai_core.base.names import counted, listed
from xai_core.metrics.audit import ALARM_SDS, EditEffect
from xai_core.text.edits import EDITS
from xai_core.views.blocks import (
    FLAG,
    Block,
    Chart,
    Prose,
    Say,
    Table,
    caveats_of,
    figures_table,
    interval,
    number,
    section,
)
from xai_core.views.difference import difference_html
from xai_core.views.dots import dot_chart


@section
def headline(audit: Audit, most: int | None = None) -> Iterator[Block]:
    """With `most`, only that many edits are drawn: those that move the score furthest."""
    if not (effects := audit.effects):
        raise XaiError("Not run: no edit has been tried.")
    yield from caveats_of(audit.basis)
    alarms = sorted((e for e in effects if e.alarm), key=lambda e: -abs(e.shift.value))
    applied = [effect for effect in effects if effect.shift.n]
    if alarms:
        named = "; ".join(f"{e.name} ({number(e.shift.value, '+.2f')})" for e in alarms)
        yield Say(f"Edits that should not matter move the score: {named}.", "flag")
        if general := [e.name for e in alarms if e.control.excludes_zero and not e.specific]:
            yield Say(
                "An edit of the same size that means nothing does about as much as "
                f"{listed(general)}. The scorer may react to length, or to any change."
            )
    else:
        yield Say(
            f"Of {counted(len(applied), 'edit')}, none clearly moves the mean score. With few "
            "responses, a real shift can go unseen: look at the intervals."
        )
    drawn = sorted(applied, key=lambda e: (not e.alarm, -abs(e.shift.value)))[:most]
    shifts = {effect.name: effect.shift for effect in (drawn if most else applied)}
    yield Chart(
        "audit-shifts",
        dot_chart(
            shifts,
            "Mean shift in score, in points",
            "Edit",
            flagged=[effect.name for effect in alarms],
            band=ALARM_SDS * audit.spread,
        ),
        f"Each should sit at 0. The band is {ALARM_SDS} SD of the scores; a diamond is outside it "
        "and beyond chance. Whiskers are 95% intervals."
        + f" These are the {most} largest of {len(applied)}."
        * (len(drawn) < len(applied)),
        figures_table("edit", shifts.items()),
    )


def audit_section(audit: Audit) -> list[Block]:
    blocks, effects = headline(audit), audit.effects
    if not effects:
        return blocks
    shown = pd.DataFrame(
        {
            "Edit": f"{FLAG} " * e.alarm + e.name,
            "Applied to": f"{e.applied:,} of {e.tried:,}" + f", {e.failed} failed" * bool(e.failed),
            "Shift, points": interval(e.shift, "+.2f"),
            "Shift, SDs": interval(e.shift_in_sds, "+.2f"),
            "Control's shift": interval(e.control, "+.2f") if e.control.n else "not run",
            "Decisions changed": f"{e.crossed_up} up, {e.crossed_down} down"
            + f" (control: {e.control_crossed})" * bool(e.control.n),
        }
        for e in effects
    )
    counts = "tried applied failed mean_size crossed_up crossed_down control_crossed alarm specific"
    data = pd.DataFrame(
        {"edit": e.name, **e.shift._asdict()}
        | {f"{part} in SDs": getattr(e.shift_in_sds, part) for part in ("value", "low", "high")}
        | {f"control {part}": value for part, value in e.control._asdict().items()}
        | {name: getattr(e, name) for name in counts.split()}
        for e in effects
    )
    note = (
        "The control changes as many words, to no purpose. A decision changes when a score crosses "
        f"the cut of {number(audit.cut)}; the control shows how many cross by noise or any edit."
    )
    blocks.append(Table("audit", shown, data, note))
    blocks += [
        Say(
            f"{e.name}: the model cannot read {' '.join(e.unreadable)}, which it brings in.", "note"
        )
        for e in effects
        if e.unreadable
    ]
    if left := [name for name in EDITS if name not in {effect.name for effect in effects}]:
        blocks.append(Say(f"Not run: {', '.join(left)}.", "note"))
    return blocks


def worst_pairs(effect: EditEffect) -> Prose:
    pairs = (
        difference_html(
            f"{effect.name}, {', '.join(key)}: from {number(pair.score_before)} to "
            f"{number(pair.score_after)}",
            pair.before,
            pair.after,
        )
        for key, pair in effect.worst
    )
    return Prose(Markup().join(pairs), personal=True)
