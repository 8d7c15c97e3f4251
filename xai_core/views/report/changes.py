"""What changed from one version of a scorer to another."""

from collections.abc import Iterator, Sequence

import pandas as pd
from markupsafe import Markup

from xai_core.base.names import counted, listed
from xai_core.data.comparison import CellChange, Comparison, FigureChange, comparison_table
from xai_core.data.evidence import SET_ASIDE, WORKING
from xai_core.data.findings import FlagChanges
from xai_core.metrics.validity import LENGTH, QWK
from xai_core.views.drawing.blocks import (
    Block,
    Chart,
    Heading,
    Paragraph,
    Prose,
    Table,
    figures_table,
    interval,
    number,
    under,
)
from xai_core.views.drawing.dots import dot_chart
from xai_core.views.words.pass_marks import at_pass_mark

# Agreement has held where it is surely not down by more.
_TOLERATED_FALL = 0.05
_SAMPLES = {WORKING: "On the candidates who were in view", SET_ASIDE: "On those who were set aside"}
_LISTED = 30
_LINE = Markup('<li dir="auto">{}</li>')


def flags_section(changes: FlagChanges) -> Iterator[Block]:
    """Which flags went, stayed or came."""
    lists = {
        "New flags": changes.came,
        "Flags that stayed": changes.stayed,
        "Flags that went": changes.went,
        "Earlier flags that are not yet shown to be gone": changes.unsettled,
    }
    if not any(changes):
        yield Paragraph("Neither version has a flag.")
    for title, findings in lists.items():
        if findings:
            lines = Markup().join(_LINE.format(finding.text) for finding in findings)
            yield Heading(f"{title}: {len(findings):,}")
            yield Prose(Markup("<ul>{}</ul>").format(lines))


def changes_section(compared: Sequence[Comparison]) -> Iterator[Block]:
    first = compared[0]
    yield Paragraph(
        f"From “{first.before.name}” to “{first.after.name}”, on the same answers.", "note"
    )
    if first.unpaired:
        yield Paragraph(unpaired_note(first), "note")
    if len(compared) == 1:
        yield from _of_sample(first)
        return
    for comparison in reversed(compared):
        yield from under(_SAMPLES[comparison.sample], _of_sample(comparison))


def unpaired_note(comparison: Comparison) -> str:
    return f"Left out, as only one of the two has them: {counted(comparison.unpaired, 'score')}."


def _name_of(cell: CellChange, cells: Sequence[CellChange]) -> str:
    parts = []
    if len({other.item for other in cells}) > 1:
        parts.append(cell.item)
    if len({other.dimension for other in cells}) > 1 or not parts:
        parts.append(cell.dimension)
    return ", ".join(parts)


def _from_to(change: FigureChange, pattern: str = ".2f") -> str:
    return f"{number(change.before, pattern)} to {number(change.after, pattern)}"


def agreement_in_words(cell: CellChange, *, is_named: bool) -> Paragraph:
    kappa = cell.agreement[QWK]
    subject = f"On “{cell.dimension}”, agreement" if is_named else "Agreement"
    has_fallen = kappa.is_beyond_chance and kappa.after < kappa.before
    if kappa.is_beyond_chance:
        verdict = "has fallen" if has_fallen else "has risen"
    elif kappa.difference.low > -_TOLERATED_FALL:
        verdict = "has held"
    else:
        verdict = "shows no clear change, but a fall is not ruled out"
    figures = f"kappa goes from {_from_to(kappa)}, where 1 is full agreement"
    text = f"{subject} with the raters {verdict}: {figures}."
    return Paragraph(text, "flag" if has_fallen else "lead")


def in_words(comparison: Comparison) -> Iterator[Paragraph]:
    cells = comparison.cells
    if moved := [cell for cell in cells if cell.score.is_beyond_chance]:
        shifts = (
            f"{_name_of(c, cells)}: {number(c.score.difference.value, '+.2f')}" for c in moved
        )
        yield Paragraph(
            f"Scores shift on {len(moved)} of {len(cells)}, in points: {listed(shifts)}."
        )
    else:
        yield Paragraph("No shift in the scores shows beyond chance.")
    for cell in comparison.pooled:
        if cell.agreement:
            yield agreement_in_words(cell, is_named=len(comparison.pooled) > 1)
    if groups := [name for name, change in comparison.groups.items() if change.is_beyond_chance]:
        yield Paragraph(
            f"These groups' scores have changed more than chance explains: {listed(groups)}."
        )
    if comparison.mark:
        up = int(comparison.crossing.now_passes.sum())
        yield Paragraph(
            f"On totals, {up:,} now pass who did not, and {len(comparison.crossing) - up:,} no "
            f"longer pass, {at_pass_mark(comparison.mark)}. A noisy judge moves some by chance."
        )


def _of_sample(comparison: Comparison) -> Iterator[Block]:
    yield from in_words(comparison)
    cells = {_name_of(cell, comparison.cells): cell for cell in comparison.cells}
    shifts = {name: cell.score.difference for name, cell in cells.items()}
    moved = [name for name, cell in cells.items() if cell.score.is_beyond_chance]
    yield Chart(
        "shifts",
        dot_chart(shifts, "Shift in score, in points", "Of", flagged=moved, lines={"No change": 0}),
        "To the right, the new version scores higher. A diamond is beyond chance, given how many "
        "there are. The lines show the margin of error.",
        figures_table("of", shifts.items()),
    )
    yield _cells_table(comparison, cells)
    if comparison.groups:
        yield _groups_table(comparison.groups)
    crossing = comparison.crossing
    if len(crossing) and comparison.sample == WORKING:
        shown = crossing[["candidate", "before", "after"]].head(_LISTED).round(2)
        note = "The totals that cross the pass mark."
        if len(crossing) > _LISTED:
            note += f" The first {_LISTED} are shown."
        yield Table("crossing", shown.rename(columns=str.capitalize), crossing, note, personal=True)


def _cells_table(comparison: Comparison, cells: dict[str, CellChange]) -> Table:
    rows = []
    for name, cell in cells.items():
        shift = cell.score.difference
        row = {"Of": name, "Candidates": f"{shift.n:,}", "Shift": interval(shift, "+.2f")}
        if cell.agreement:
            row["Kappa"] = _from_to(cell.agreement[QWK])
            row["Change in kappa"] = interval(cell.agreement[QWK].difference, "+.2f")
            row["Pull of length"] = _from_to(cell.agreement[LENGTH], "+.2f")
        rows.append(row)
    shown = pd.DataFrame(rows).fillna("no ratings")
    return Table("changes", shown, comparison_table([comparison]), "Brackets hold 95% intervals.")


def _groups_table(changes: dict[str, FigureChange]) -> Table:
    shown = pd.DataFrame(
        {
            "Group": name,
            "Before and after": _from_to(change, "+.2f"),
            "Change": interval(change.difference, "+.2f"),
            "Beyond chance": "yes" if change.is_beyond_chance else "",
        }
        for name, change in changes.items()
    )
    data = figures_table("group", ((name, change.difference) for name, change in changes.items()))
    data["before"] = [change.before for change in changes.values()]
    data["after"] = [change.after for change in changes.values()]
    note = "A group's mean score in SDs, less the raters' where there are raters."
    return Table("changes by group", shown, data, note)
