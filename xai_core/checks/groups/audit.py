"""Bias-audit tables, in the shape that New York City's Local Law 144 asks for (6 RCNY § 5-301)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from xai_core.base.names import counted, folded, listed
from xai_core.checks.groups.figures import people_compared
from xai_core.data.evidence import Evidence
from xai_core.data.groupings import FEWEST_TO_JUDGE, holds_a_few
from xai_core.data.totals import scorer_decisions
from xai_core.views.drawing.blocks import Block, Heading, Paragraph, Table, number
from xai_core.views.words.pass_marks import at_pass_mark

_SMALLEST_SHARE = 0.02
# In order of preference.
_SEX_NAMES = (r"\bsex\b", r"\bgender\b")
_ETHNICITY_NAMES = (r"\brac(e|ial)\b", r"\bethnic", r"\b(hispanic|latin[oax])\b")
_OF_STAFF = re.compile(r"interviewer|rater|assessor|manager|recruiter|panel")
_HISPANIC = re.compile(r"yes|y|true|1|hispanic.*|latin[oax].*")
_NOT_HISPANIC = re.compile(r"no|n|false|0|no[nt]?\W+(hispanic|latin).*")
_SELECTED = "selected"
_ABOVE_MEDIAN = "above the median"
_RATES = {_SELECTED: "selection", _ABOVE_MEDIAN: "scoring"}


class Categories(NamedTuple):
    """The candidates' sex, or their race and ethnicity."""

    # Those that it is read from.
    columns: list[str]
    # By candidate. Empty text is not known.
    membership: pd.Series


def audited_categories(groups: pd.DataFrame) -> dict[str, Categories]:
    """Those of the two that a column's name stands for."""
    categories = {}
    if sexes := _columns_named(groups, _SEX_NAMES):
        categories["sex"] = Categories(sexes[:1], groups[sexes[0]])
    if ethnicities := _columns_named(groups, _ETHNICITY_NAMES):
        categories["race or ethnicity"] = _race_or_ethnicity(groups[ethnicities])
    return categories


def _columns_named(groups: pd.DataFrame, patterns: tuple[str, ...]) -> list[str]:
    words = {name: folded(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name)) for name in sorted(groups)}
    usable = [name for name in words if not _OF_STAFF.search(words[name])]
    matches = (name for pattern in patterns for name in usable if re.search(pattern, words[name]))
    return list(dict.fromkeys(matches))


def _race_or_ethnicity(columns: pd.DataFrame) -> Categories:
    """The federal form asks apart whether someone is Hispanic or Latino, and then counts them so
    whatever their race.
    """
    race, *others = columns
    for name in others:
        answers = columns[name].map(folded)
        is_hispanic = answers.str.fullmatch(_HISPANIC)
        if (is_hispanic | answers.str.fullmatch(_NOT_HISPANIC) | (answers == "")).all():
            return Categories([race, name], columns[race].mask(is_hispanic, "Hispanic or Latino"))
    return Categories([race], columns[race])


def audit_blocks(evidence: Evidence) -> Iterator[Block]:
    everyone = people_compared(evidence)
    people = everyone.dropna(subset="total")
    categories = audited_categories(evidence.interview.groups.loc[people.index])
    yield Heading("Tables for a bias audit")
    for kind, example in (("sex", "Sex"), ("race or ethnicity", "Ethnicity")):
        if kind not in categories:
            yield Paragraph(
                f"The audit's tables by {kind}, and by both together, cannot be made, as no group "
                f"column is named for it. Import one called “{example}”.",
                "missing",
            )
    if not categories:
        return

    decisions = scorer_decisions(evidence)
    median = round(float(people.total.median()), 10)
    events = pd.DataFrame({_SELECTED: people.passes.astype(bool)})
    events[_ABOVE_MEDIAN] = people.total > median
    selection = f"The selection rate is the share who pass {at_pass_mark(decisions.mark)}."
    if decisions.mark.origin == "middle":
        events = events.drop(columns=_SELECTED)
        selection = "Set a pass mark to get selection rates too."
    yield Paragraph(
        "These tables have the shape that New York City's Local Law 144 asks for. They are "
        "material for an independent auditor. They are not an audit, and do not show compliance."
    )
    memberships = {kind: each.membership for kind, each in categories.items()}
    for kind, membership in memberships.items():
        yield _table(kind, pd.DataFrame({kind: membership}), events)
    if len(memberships) > 1:
        yield _table("sex and race or ethnicity", pd.DataFrame(memberships), events)
    columns = listed(name for each in categories.values() for name in each.columns)
    in_training = len(decisions.totals.table) - len(everyone)
    yield Paragraph(
        f"{selection} The scoring rate is the share whose total is above {median:g}, the median of "
        f"all {counted(len(people), 'candidate')}. An impact ratio is a rate divided by the "
        f"highest category's. Not counted: {len(everyone) - len(people):,} without a total, and "
        f"{in_training:,} whose answers trained the judge. The categories are those of {columns}; "
        "the rule asks for those of the federal EEO-1 form. An anonymous report leaves out a table "
        f"that would give away the outcome of fewer than {FEWEST_TO_JUDGE} people.",
        "note",
    )


def _rates(categories: pd.Series, events: pd.DataFrame) -> pd.DataFrame:
    """A row for each category."""
    by_category = events.groupby(categories.rename("category"))
    table = pd.DataFrame({"candidates": by_category.size()})
    is_small = table.candidates / table.candidates.sum() < _SMALLEST_SHARE
    table["under 2%"] = is_small
    for event in events:
        kind = _RATES[event]
        table[event] = by_category[event].sum()
        rate = table[event] / table.candidates
        table[f"{kind} rate"] = rate
        table[f"{kind} impact ratio"] = _over_highest(rate[~is_small])
        # Leaving a category out is the auditor's choice.
        table[f"{kind} impact ratio, none left out"] = _over_highest(rate)
    return table.reset_index()


def _over_highest(rates: pd.Series) -> pd.Series:
    return rates / (rates.max() or np.nan)


def _table(title: str, memberships: pd.DataFrame, events: pd.DataFrame) -> Block:
    known = memberships[(memberships != "").all(axis=1)]
    if known.empty:
        return Paragraph(f"The {title} is not known for any candidate with a total.", "missing")
    first, *others = (known[kind] for kind in known)
    data = _rates(first.str.cat(others, sep=", ") if others else first, events.loc[known.index])
    shown = pd.DataFrame({title.capitalize(): data.category})
    shown["Candidates"] = data.candidates.map("{:,}".format)
    for event in events:
        kind = _RATES[event]
        ratios = data[f"{kind} impact ratio"].map(lambda ratio: number(ratio, ".3f"))
        shown[event.capitalize()] = data[event].map("{:,}".format)
        shown[f"{kind.capitalize()} rate"] = data[f"{kind} rate"].map("{:.1%}".format)
        shown[f"Impact ratio ({kind})"] = ratios.mask(data["under 2%"], "Left out")
    unknown = len(memberships) - len(known)
    note = f"Not included, as their category is unknown: {counted(unknown, 'candidate')}."
    if data["under 2%"].any():
        note += (
            " A category of under 2% of this table is left out of the impact ratios. The auditor "
            "must justify that, or use the ratios with none left out, which are in the data."
        )
    data["unknown, in no category"] = unknown
    return Table(f"bias-audit-{title}", shown, data, note, holds_a_few(memberships))
