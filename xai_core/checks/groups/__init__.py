"""Whether groups pass as often, score as high, and are treated as the raters treat them."""

from collections.abc import Iterator

import numpy as np

from xai_core.base import limits
from xai_core.base.names import counted, listed
from xai_core.checks.check import Check, state_of
from xai_core.checks.groups.audit import audit_blocks
from xai_core.checks.groups.figures import Group, Grouping, against_raters, groupings_of
from xai_core.checks.groups.section import LOWEST_RATIO, grouping_blocks, groups_section
from xai_core.data.evidence import Evidence
from xai_core.data.findings import Finding, State
from xai_core.data.groupings import FEWEST_TO_JUDGE, points_in_a_gap_of_one
from xai_core.data.totals import final_decisions
from xai_core.views.drawing.blocks import Block, number
from xai_core.views.words.pass_marks import at_pass_mark
from xai_core.views.words.phrases import (
    MORE_CANDIDATES,
    MORE_RATINGS,
    competency_of,
    joined_with_and,
    points_more_or_less,
    sentence,
    why_undecided,
)

# In SDs: the customary flag for a difference from the raters, and the size that "clear" rules out.
_LARGEST_DIFFERENCE = 0.1
_SMALL_GAP = 0.3
# Where more of a group have no total, those who have one may not be like the rest.
_MOST_WITHOUT_TOTAL = 0.1
# The parts of this check's chance of a false flag.
_FOR_RATES = 0.5
_FOR_CROSSED_RATES = 0.2
_FOR_MEANS = 0.1
_FOR_RATERS = 0.2
_ADVICE = "Find the cause before any use. It may lie in the judge, the questions or the rubric."


class Groups(Check):
    """Compares each group with the one that does best, and with what the raters made of it."""

    id = "groups"
    title = "Does it treat groups alike?"
    chance = 0.008

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        groupings = groupings_of(evidence)
        single = [grouping for grouping in groupings if not grouping.is_crossed]
        crossed = [grouping for grouping in groupings if grouping.is_crossed]
        yield from self._not_compared(evidence, single)
        for grouping in (grouping for grouping in single if len(grouping.judged) > 1):
            level = self.chance / len(single)
            for_rates = _FOR_RATES if crossed else _FOR_RATES + _FOR_CROSSED_RATES
            yield from self._pass_rates(evidence, grouping, level * for_rates)
            yield from self._means(evidence, grouping, level * _FOR_MEANS)
            yield from self._against_raters(evidence, grouping, level * _FOR_RATERS)
        for grouping in crossed:
            level = self.chance * _FOR_CROSSED_RATES / len(crossed)
            yield self._crossed_pass_rates(grouping, level)

    def _not_compared(self, evidence: Evidence, single: list[Grouping]) -> Iterator[Finding]:
        names = {grouping.name for grouping in single}
        for column in sorted(set(evidence.interview.groups) - names):
            text = f"“{column}” was not compared, as it has more than {limits.GROUPS} values."
            yield self.finding("not tested", text, subject=column, advice="Merge them into bands.")
        for grouping in single:
            if grouping.unknown:
                text = (
                    f"By {grouping.name}, the group of {counted(grouping.unknown, 'candidate')} is "
                    "not known, so they are in no comparison."
                )
                yield self.finding("not tested", text, subject=f"{grouping.name}: not known")
            few = [group.name for group in grouping.groups if group.size < FEWEST_TO_JUDGE]
            too_few = f"fewer than {FEWEST_TO_JUDGE} candidates with a total are too few to judge"
            if few:
                yield self.finding(
                    "not tested",
                    f"By {grouping.name}, groups of {too_few}: {listed(few)}.",
                    subject=f"{grouping.name}: small groups",
                    anonymous_text=f"By {grouping.name}, some groups of {too_few}.",
                )
            elif len(grouping.groups) < 2:
                text = f"By {grouping.name}, there are no two groups to compare."
                yield self.finding("not tested", text, subject=grouping.name)

    def _pass_rates(
        self, evidence: Evidence, grouping: Grouping, level: float
    ) -> Iterator[Finding]:
        best = grouping.passes_most
        at_mark = at_pass_mark(final_decisions(evidence).mark)
        if not best.rate.events:
            text = f"By {grouping.name}, pass rates cannot be compared, as nobody passes {at_mark}."
            yield self.finding("not tested", text, subject=grouping.name)
            return
        for group in (group for group in grouping.judged if group is not best):
            ratio = grouping.ratio_of(group)
            state = _rate_state(grouping, group, level)
            start = f"By {grouping.name}, “{group.name}” pass"
            how_often = "just" if round(ratio.value, 2) == 1 else f"{ratio.value:.0%}"
            verdicts = {
                "flag": f"{start} only {ratio.value:.0%} as often as “{best.name}”",
                "clear": f"{start} about as often as “{best.name}”",
                "undecided": f"{start} {how_often} as often as “{best.name}”, with too few "
                "candidates to tell how large the true gap is",
            }
            counts = " against ".join(
                f"{each.rate.events:,} of {each.size:,}" for each in (group, best)
            )
            rule = f"under {LOWEST_RATIO:.0%} as often is the usual warning sign"
            yield self.finding(
                state,
                f"{verdicts[state]}: {counts} {at_mark} ({rule}).",
                subject=f"{grouping.name}: {group.name}",
                effect=ratio,
                advice=_advice(state, MORE_CANDIDATES),
                severity=3 - ratio.value,
                anonymous_text=f"{verdicts[state]} ({rule})."
                if grouping.singles_people_out
                else "",
            )

    def _crossed_pass_rates(self, grouping: Grouping, level: float) -> Finding:
        """One finding for all its groups, of which there may be many."""
        start = f"By {grouping.name} together"
        if len(grouping.judged) < 2 or not grouping.passes_most.rate.events:
            text = f"{start}, the groups are too small to compare, or nobody in them passes."
            return self.finding("not tested", text, subject=grouping.name)
        best = grouping.passes_most
        others = [group for group in grouping.judged if group is not best]
        others.sort(key=lambda group: group.rate.share)
        states = [_rate_state(grouping, group, level) for group in others]
        flagged = [group for group, state in zip(others, states, strict=True) if state == "flag"]
        has_small_groups = len(grouping.judged) < len(grouping.groups)
        state = state_of(
            is_flagged=bool(flagged),
            is_ruled_out=set(states) == {"clear"} and not has_small_groups,
        )
        named = flagged or others[:1]
        ratios = joined_with_and(
            [
                f"“{group.name}” pass {grouping.ratio_of(group).value:.0%} as often"
                for group in named
            ]
        )
        verdicts = {
            "flag": "some groups pass much less often",
            "clear": "all groups pass about as often",
            "undecided": "the groups are too small to tell whether they pass as often",
        }
        lowest = "" if flagged else "at the lowest, "
        effect = grouping.ratio_of(named[0])
        return self.finding(
            state,
            f"{start}, {verdicts[state]}: {lowest}{ratios} as “{best.name}”.",
            subject=grouping.name,
            effect=effect,
            advice=_advice(state, MORE_CANDIDATES),
            severity=3 - effect.value,
        )

    def _means(self, evidence: Evidence, grouping: Grouping, level: float) -> Iterator[Finding]:
        best = grouping.scores_highest
        spread = float(np.nan_to_num(final_decisions(evidence).totals.total.std()))
        for group in (group for group in grouping.judged if group is not best):
            gap = grouping.mean_gap_of(group)
            is_beyond_chance = gap.is_below(0, level / grouping.pairs)
            state = state_of(
                is_flagged=gap.value < -_SMALL_GAP * spread and is_beyond_chance,
                is_ruled_out=gap.low >= -_SMALL_GAP * spread and _is_whole(group, best),
            )
            verdicts = {
                "flag": "get lower totals than",
                "clear": "get about the same totals as",
                "undecided": "may or may not get lower totals than",
            }
            start = f"By {grouping.name}, “{group.name}” {verdicts[state]} “{best.name}”"
            text = f"{start}: they get {points_more_or_less(gap)}."
            if state == "undecided" and _is_whole(group, best):
                text += why_undecided(gap, is_large=gap.value < -_SMALL_GAP * spread)
            yield self.finding(
                state,
                text,
                subject=f"{grouping.name}: {group.name}, average total",
                effect=gap,
                advice=_advice(state, MORE_CANDIDATES),
                severity=float(np.tanh(-gap.value / (spread or 1))),
            )

    def _against_raters(
        self, evidence: Evidence, grouping: Grouping, level: float
    ) -> Iterator[Finding]:
        """Over all the scores, and then on any one competency that a total would dilute."""
        parts = evidence.by_dimension if len(evidence.by_dimension) > 1 else []
        level = level / 2 if parts else level
        overall = list(self._treatment(evidence, grouping, level))
        yield from overall
        if not any(finding.state == "flag" for finding in overall):
            for part in parts:
                findings = self._treatment(part, grouping, level / len(parts), is_part=True)
                yield from (finding for finding in findings if finding.state == "flag")

    def _treatment(
        self, evidence: Evidence, grouping: Grouping, level: float, *, is_part: bool = False
    ) -> Iterator[Finding]:
        compared = against_raters(evidence, grouping)
        if len(compared) == 2:
            # One group's loss is the other's gain, and they are one finding.
            gaps = {name: round(each.difference.value, 9) for name, each in compared.items()}
            further = max(gaps, key=lambda name: (abs(gaps[name]), -gaps[name]))
            compared = {further: compared[further]}
        dimension = evidence.dimensions[0]
        for name, (difference, against_rest) in compared.items():
            is_beyond_chance = against_rest.is_beyond(level / len(compared))
            state = state_of(
                is_flagged=abs(difference.value) > _LARGEST_DIFFERENCE and is_beyond_chance,
                is_ruled_out=difference.low >= -_SMALL_GAP and difference.high <= _SMALL_GAP,
            )
            way = "kinder to" if difference.value > 0 else "harsher on"
            verdicts = {
                "flag": f"the judge is {way} “{name}” than your raters are",
                "clear": f"the judge treats “{name}” about as your raters do",
                "undecided": f"it is not yet known whether the judge treats “{name}” as your "
                "raters do",
            }
            points = number(abs(against_rest.value) * points_in_a_gap_of_one(evidence))
            easier_or_harder = "easier" if against_rest.value > 0 else "harder"
            yield self.finding(
                state,
                sentence(
                    competency_of(evidence, dimension) if is_part else "",
                    f"by {grouping.name}, {verdicts[state]}: it is {points} points "
                    f"{easier_or_harder} on them than on the other candidates, measured against "
                    "your raters",
                ),
                dimension=dimension.name if is_part else "",
                subject=f"{grouping.name}: {name}, against the raters",
                effect=difference,
                advice=_advice(state, MORE_RATINGS),
                severity=1 + float(np.tanh(abs(difference.value))),
            )

    def section(self, evidence: Evidence) -> Iterator[Block]:
        return groups_section(evidence)

    def detail(self, evidence: Evidence, finding: Finding) -> Iterator[Block]:
        for grouping in groupings_of(evidence):
            if finding.subject == grouping.name or finding.subject.startswith(f"{grouping.name}: "):
                yield from grouping_blocks(evidence, grouping)
        yield from audit_blocks(evidence)


def _rate_state(grouping: Grouping, group: Group, level: float) -> State:
    ratio = grouping.ratio_of(group)
    is_beyond_chance = grouping.chance_of(group) <= level / grouping.pairs and ratio.high < 1
    return state_of(
        is_flagged=round(ratio.value, 9) < LOWEST_RATIO and is_beyond_chance,
        is_ruled_out=ratio.low >= LOWEST_RATIO and _is_whole(group, grouping.passes_most),
    )


def _is_whole(*groups: Group) -> bool:
    return all(group.without_total <= _MOST_WITHOUT_TOTAL * group.size for group in groups)


def _advice(state: State, to_decide: str) -> str:
    return {"flag": _ADVICE, "undecided": to_decide}.get(state, "")
