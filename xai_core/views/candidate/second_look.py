"""A second look and people's final scores, in words and tables."""

from collections.abc import Iterator, Sequence

import pandas as pd

from xai_core.base.names import counted
from xai_core.data.evidence import Evidence
from xai_core.data.final_scores import FinalScore, final_scores_table
from xai_core.data.second_look import (
    FAILED,
    INFLUENCED,
    NEAR,
    UNSTEADY,
    RescoringOption,
    SecondLook,
)
from xai_core.data.totals import final_decisions, final_scores_in, scorer_decisions
from xai_core.metrics.promise import RISK
from xai_core.views.drawing.blocks import Block, Paragraph, Table

REASONS = {
    NEAR: "Near the pass mark",
    UNSTEADY: "Another run decided otherwise",
    INFLUENCED: "Said something that sways the judge",
    FAILED: "An answer or a score is missing",
}
_STATES = {
    "stands": "Stands",
    "withdrawn": "Withdrawn",
    "answer changed": "No longer counts: the answer has changed",
    "rubric changed": "No longer counts: the rubric has changed",
}


def promise(look: SecondLook) -> str:
    chosen = len(look.candidates) + look.set_aside
    wanted = _percent(look.trade.agreement)
    match = "decisions will match your raters'"
    if look.promised and not chosen:
        return f"Nobody needs a second look for at least {wanted} of the {match}."
    these = f"{chosen:,} of {counted(look.everyone, 'candidate')} ({look.share:.0%})"
    if look.promised:
        return f"Have a person rescore {these}, and at least {wanted} of the remaining {match}."
    reasons = {
        "no ratings": "as there are no raters' decisions to compare with",
        "unlike": "as the candidates whom your raters scored are unlike the others",
        None: f"on the {counted(look.rated, 'candidate')} whom your raters scored",
    }
    doubtful = f"The most doubtful are {these}."
    if not chosen:
        doubtful = "Nobody is listed, as every decision is as much in doubt as the next."
    return (
        f"It cannot be promised that {wanted} of the judge's {match}, {reasons[look.obstacle]}. "
        f"{doubtful}"
    )


def grounds(look: SecondLook) -> str:
    """What the promise rests on, or what would make one possible."""
    cutoff = look.trade.cutoff
    if cutoff is None:
        if look.obstacle:
            return (
                "Import raters' scores on every answer of 100 candidates or more, chosen at random."
            )
        advice = "Import raters' scores on every answer of more candidates, chosen at random"
        if any(trade.cutoff for trade in look.trades):
            advice += ", or ask for less agreement"
        return f"{advice}. If the judge often decides otherwise than they do, revise it."
    whom = "another cohort of this size and kind"
    if look.is_for_these:
        whom = f"the {counted(cutoff.promised, 'remaining candidate')} whom no rater has scored"
    return (
        f"This is a promise about {whom}. Your raters scored {cutoff.rated:,} who are as far from "
        f"the pass mark, and decided otherwise on {cutoff.differing:,}. If those were chosen "
        f"at random, this method makes a false promise in at most 1 project in {1 / RISK:.0f}."
    )


def reasons_table(look: SecondLook) -> Table:
    counts = look.candidates.why.value_counts().reindex(list(REASONS), fill_value=0)
    data = pd.DataFrame({"Why": REASONS.values(), "Candidates": counts.to_numpy()})
    notes = [
        "What sways the judge is known only as far as a review has found it. A way of writing, "
        "such as a dialect, cannot be traced to single candidates."
    ]
    if look.set_aside:
        notes.append(
            f"Not listed: {counted(look.set_aside, 'candidate')} set aside, who need one too. "
            "Stop setting them aside before you decide on them."
        )
    return Table("second look", data, data, " ".join(notes))


def trades_table(look: SecondLook) -> Table:
    def work(trade: RescoringOption) -> str:
        return f"{trade.share:.0%} of the candidates" if trade.cutoff else "Cannot be promised"

    shown = pd.DataFrame(
        {
            "Remaining decisions that match your raters'": f"At least {_percent(trade.agreement)}",
            "A person rescores": work(trade),
        }
        for trade in look.trades
    )
    data = pd.DataFrame(
        {"agreement": trade.agreement, "share rescored": trade.share if trade.cutoff else None}
        for trade in look.trades
    )
    return Table("second look trades", shown, data)


def overruled(evidence: Evidence) -> str:
    """Empty where no final score stands."""
    final = final_scores_in(evidence)
    if final.empty:
        return ""
    compared = final.merge(evidence.rows, on=["candidate", "dimension_id"], how="left")
    differing = int((compared.score_x.round(9) != compared.score_y.round(9)).sum())
    text = (
        f"People gave {counted(len(final), 'final score')} for "
        f"{counted(final.candidate.nunique(), 'candidate')}, and overruled the judge on "
        f"{differing:,} of those scores."
    )
    before = scorer_decisions(evidence)
    if before.mark.origin == "middle":
        return text
    after = final_decisions(evidence).passes.reindex(before.passes.index)
    raised = int((after & ~before.passes).sum())
    lowered = int((before.passes & ~after).sum())
    return (
        f"{text} That changed {counted(raised + lowered, 'decision')}: {raised:,} to a pass, and "
        f"{lowered:,} from a pass."
    )


def final_scores_block(scores: Sequence[FinalScore], *, with_candidate: bool = True) -> Table:
    shown = pd.DataFrame(
        {
            "Candidate": score.candidate,
            "Answer": f"{score.item}, {score.dimension}",
            "Score": f"{score.score:.3g}",
            "Given by": f"{score.given_by}, {score.when[:10]}",
            "Why": score.reason,
            "Now": _state(score),
        }
        for score in scores
    )
    data = final_scores_table(scores).drop(columns=["id", "dimension_id"])
    shown = shown if with_candidate else shown.drop(columns="Candidate")
    return Table("final scores", shown, data, personal=True)


def second_look_section(look: SecondLook) -> Iterator[Block]:
    yield Paragraph(promise(look))
    yield Paragraph(grounds(look), "note")
    yield reasons_table(look)
    if not look.obstacle:
        yield trades_table(look)
    if len(look.candidates):
        done = int(look.candidates.rescored.sum())
        yield Paragraph(
            f"Fully rescored so far: {done:,} of the {len(look.candidates):,} who are listed."
        )


def final_scores_section(evidence: Evidence) -> Iterator[Block]:
    if text := overruled(evidence):
        yield Paragraph(text)
        yield Paragraph(
            "Totals, pass rates and the comparison of groups use the final scores. Every test of "
            "the judge itself uses the judge's own.",
            "note",
        )
    else:
        yield Paragraph("No score by a person stands in the place of the judge's.")
    in_view = set(evidence.in_view.rows.candidate)
    if scores := [s for s in evidence.interview.final_scores if s.candidate in in_view]:
        yield final_scores_block(scores)


def _state(score: FinalScore) -> str:
    if score.withdrawn:
        return f"Withdrawn by {score.withdrawn_by}, {score.withdrawn[:10]}"
    return _STATES[score.state]


def _percent(share: float) -> str:
    return f"{100 * share:.4g}%"
