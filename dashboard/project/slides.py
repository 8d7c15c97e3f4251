"""The slides of a judge's story. One that is not ready raises, and says what it needs.

They name no candidate and no model, as an audience knows neither by its id.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from dashboard.project.story import Story, influences_on
from dashboard.session.example import MODEL_LABELLED
from xai_core import XaiError
from xai_core.attribution.explained_answer import ExplainedAnswer
from xai_core.base.names import counted, listed
from xai_core.data.comparison import comparisons
from xai_core.data.evidence import SET_ASIDE, Evidence
from xai_core.data.findings import Finding, flag_changes, in_state
from xai_core.data.totals import scorer_decisions
from xai_core.projects import CandidateFile, Evaluation
from xai_core.scorers.kinds import KINDS, kind_of
from xai_core.views.answer import tables
from xai_core.views.answer.charts import curve_chart
from xai_core.views.answer.difference import difference_html
from xai_core.views.answer.explanation_page import score_html
from xai_core.views.answer.heatmap import Shade, heatmap_html, prose_html
from xai_core.views.answer.passages import criteria_html
from xai_core.views.candidate.scorecard import total_text
from xai_core.views.drawing import palette
from xai_core.views.drawing.blocks import Block, Chart, Paragraph, Prose, figures_table
from xai_core.views.drawing.dots import dot_chart
from xai_core.views.drawing.histogram import histogram
from xai_core.views.report.changes import agreement_in_words
from xai_core.views.report.first_page import main_findings, verdict_on
from xai_core.views.words import wording
from xai_core.views.words.pass_marks import at_pass_mark

_MOST_FINDINGS = 2
_MOST_DRAWN = 6


class Talk(NamedTuple):
    """What the slides are made from."""

    story: Story
    # The one answer that is shown, if any has been explained.
    answer: ExplainedAnswer | None

    def require_answer(self) -> ExplainedAnswer:
        if self.answer is None:
            raise XaiError("No answer has been explained. Open one under Review › Scores.")
        return self.answer

    def require_earlier(self) -> Evidence:
        if self.story.earlier is None:
            raise XaiError("This judge has no earlier version with scores.")
        return self.story.earlier


def _setting(talk: Talk) -> Iterator[Block]:
    evidence = talk.story.reviewed
    evidence.require_scores()
    scored = evidence.rows[evidence.rows.score.notna()]
    answers = counted(scored.response_id.nunique(), "answer")
    people = counted(scored.candidate.nunique(), "candidate")
    competencies = listed(dimension.name for dimension in evidence.dimensions)
    yield Paragraph(
        f"A computer model, the judge, scored {answers} by {people} for {competencies}. Does it "
        "reward what the rubric asks for, and nothing else?"
    )
    if "model-labelled" in evidence.interview.credit:
        yield Paragraph(MODEL_LABELLED, "note")
    totals, mark = scorer_decisions(evidence)
    if totals.total.empty:
        return
    reading = "Each bar counts the candidates with about that total."
    if mark.origin != "middle":
        passing = int(mark.is_met_by(totals.total).sum())
        reading += f" The judge passes {passing:,} of {len(totals.total):,} {at_pass_mark(mark)}."
    chart, counts = histogram(totals.total, totals.scale, "Total", "Candidates", mark)
    yield Chart("totals", chart, reading, counts)


def _heatmap(talk: Talk) -> Iterator[Block]:
    answer = talk.require_answer()
    explanation = answer.explanation
    if answer.question:
        yield Paragraph(f"The question: {answer.question}", "note")
    score = score_html(explanation, answer.recorded_score, with_summary=False)
    yield Prose(score + heatmap_html(explanation))
    yield from (Paragraph(warning, "flag") for warning in explanation.warnings)
    yield Paragraph(wording.scope_caveat(explanation), "note")


def _evidence(talk: Talk) -> Iterator[Block]:
    answer = talk.require_answer()
    if answer.follow_ups.criteria is None:
        raise XaiError("This is not yet worked out for this answer.")
    unnamed = answer.follow_ups.criteria
    if unnamed.matcher:
        unnamed = unnamed.model_copy(update={"matcher": "a small one"})
    scorer = answer.explanation.scorer.model_copy(update={"name": "the judge"})
    explanation = answer.explanation.model_copy(update={"scorer": scorer})
    yield Prose(criteria_html(unnamed, explanation, alone=True))


def _deletion(talk: Talk) -> Iterator[Block]:
    answer = talk.require_answer()
    test = answer.follow_ups.deletion_test
    if test is None:
        raise XaiError("This is not yet worked out for this answer.")
    yield Paragraph(wording.verdict(test))
    yield from (Paragraph(warning, "flag") for warning in test.warnings)
    way = "falls" if test.direction == "raised" else "rises"
    yield Chart(
        "deletion",
        curve_chart(test, answer.explanation, keep=False),
        f"The faster the blue line {way}, the truer the explanation. The grey band is chance.",
        tables.curve_table(test.deletion),
    )


def _experts(talk: Talk) -> Iterator[Block]:
    """On the first competency that has marks."""
    for part in talk.story.reviewed.by_dimension:
        if blocks := Evaluation(part).experts_headline():
            yield from blocks
            return
    raise XaiError("No expert has marked an answer yet.")


def _said(finding: Finding) -> str:
    return finding.anonymous_text or finding.text


def _review(talk: Talk) -> Iterator[Block]:
    findings = main_findings(influences_on(talk.story.reviewed))
    tested = [finding for finding in findings if finding.state != "not tested"]
    if not tested:
        raise XaiError("This judge has not been reviewed. Run the review on the Review page.")
    worst = in_state(tested, tested[0].state)
    if appeal := talk.story.appeal:
        # The next slide is about this candidate.
        worst.sort(key=lambda finding: appeal.pages.card.candidate not in finding.touched)
    for finding in worst[:_MOST_FINDINGS]:
        yield Paragraph(_said(finding), "flag" if finding.state == "flag" else "lead")
    # A subject can have a finding on each competency. The chart shows its worst.
    drawn: dict[str, Finding] = {}
    without_effect = [f for f in in_state(tested, "clear") if not f.effect.excludes_zero]
    for finding in [*in_state(tested, "flag"), *worst[:_MOST_FINDINGS], *without_effect]:
        if finding.effect.n and len(drawn) < _MOST_DRAWN:
            drawn.setdefault(finding.subject, finding)
    effects = {subject: finding.effect for subject, finding in drawn.items()}
    flagged = [subject for subject, finding in drawn.items() if finding.state == "flag"]
    if effects:
        lines = {"No change": 0}
        yield Chart(
            "influences",
            dot_chart(effects, "Points gained or lost", "Change", flagged=flagged, lines=lines),
            "None of these changes to an answer should move its score. The lines show the margin "
            "of error. Any others that need more tests are not drawn.",
            figures_table("of", effects.items()),
        )


def _appeal(talk: Talk) -> Iterator[Block]:
    story = talk.story
    response_id = story.appealed_response_id
    if story.appeal is None or response_id is None:
        raise XaiError("No appeal is on record for the version that was reviewed.")
    pages, row = story.appeal
    response = story.reviewed.records.responses([response_id])[response_id].text
    spans = row.passage.alterations[row.passage.items[0]].removed
    colour = palette.rgba(palette.colour_of(row.effect.value, signed=True), 0.45)
    shade = Shade("lowered" if row.effect.value < 0 else "raised", colour, "")
    yield Paragraph(f"One candidate appealed. {pages.cost_of(row)}")
    yield Prose(prose_html(response, spans, [shade] * len(spans)))
    yield from (Paragraph(caution, "note") for caution in pages.cautions())


def _revision(talk: Talk) -> Iterator[Block]:
    before = talk.require_earlier().require_scorer().settings
    after = talk.story.latest.require_scorer().settings
    yield Paragraph("After this change, the judge scored the same answers again.")
    yield from _rubric_changes(talk.require_earlier(), talk.story.latest)
    if kind_of(before) != kind_of(after):
        yield Paragraph(f"Before: {KINDS[kind_of(before)].about}")
        yield Paragraph(f"After: {KINDS[kind_of(after)].about}")
    elif before.model != after.model:
        yield Paragraph("It now runs on another model.")
    if before.examples != after.examples:
        yield Paragraph("It is shown other example answers.")
    if before.calibration != after.calibration:
        yield Paragraph("Its scores are put on the raters' scale in another way.")
    instructions = [
        "\n".join(filter(None, [settings.system, settings.prompt])) for settings in (before, after)
    ]
    if instructions[0] != instructions[1]:
        title = "Its instructions. Struck words were taken out, and underlined words put in."
        yield Prose(difference_html(title, *instructions))


def _rubric_changes(before: Evidence, after: Evidence) -> Iterator[Block]:
    def wordings(evidence: Evidence) -> dict[int, str]:
        return {d.id: d.rubric.dimension(d.name).as_text() for d in evidence.dimensions if d.rubric}

    earlier = wordings(before)
    for dimension_id, text in wordings(after).items():
        if earlier.get(dimension_id, text) != text:
            title = "Its rubric. Struck words were taken out, and underlined words put in."
            yield Prose(difference_html(title, earlier[dimension_id], text))


def _proof(talk: Talk) -> Iterator[Block]:
    before = talk.require_earlier()
    after = talk.story.latest
    changes = flag_changes(influences_on(before), influences_on(after))
    outcomes = {
        "That flag is gone.": changes.went,
        "This flag stays.": changes.stayed,
        "This flag is new.": changes.came,
        "This earlier flag is not yet shown to be gone.": changes.unsettled,
    }
    for verdict, findings in outcomes.items():
        for finding in findings[:_MOST_FINDINGS]:
            text = f"{verdict} {_said(finding)}"
            yield Paragraph(text, "flag" if finding.state == "flag" else "lead")
        if (more := len(findings) - _MOST_FINDINGS) > 0:
            yield Paragraph(f"The same holds for {more} more.", "note")
    yield from _appellant_now(talk.story)
    yield from _before_and_after(influences_on(before), influences_on(after))
    comparison = comparisons(before, after)[-1]
    rated = [cell for cell in comparison.pooled if cell.agreement]
    if rated and comparison.sample == SET_ASIDE:
        yield Paragraph("For the candidates who were set aside from the revising:", "note")
    yield from (agreement_in_words(cell, is_named=len(rated) > 1) for cell in rated)


def _conclusion(talk: Talk) -> Iterator[Block]:
    latest = talk.story.latest
    latest.require_scores()
    findings = Evaluation(latest).findings()
    yield Paragraph(verdict_on(findings))
    for flag in in_state(findings, "flag")[:_MOST_FINDINGS]:
        yield Paragraph(f"{_said(flag)} {flag.advice}", "flag")


def _before_and_after(earlier: list[Finding], later: list[Finding]) -> Iterator[Block]:
    """Of the earlier flags that were measured again."""
    now = {finding.identity: finding for finding in later if finding.effect.n}
    effects = {}
    flagged = []
    for then in [f for f in in_state(earlier, "flag") if f.identity in now][:_MOST_FINDINGS]:
        for when, finding in {"before": then, "after": now[then.identity]}.items():
            label = f"{finding.subject}, {when}"
            effects[label] = finding.effect
            if finding.state == "flag":
                flagged.append(label)
    if effects:
        lines = {"No change": 0}
        yield Chart(
            "revision",
            dot_chart(effects, "Points gained or lost", "Change", flagged=flagged, lines=lines),
            "Before and after the revision. The lines show the margin of error.",
            figures_table("of", effects.items()),
        )


def _appellant_now(story: Story) -> Iterator[Block]:
    if story.appeal is None or story.reviewed is story.latest:
        return
    then = story.appeal.pages.card
    now = CandidateFile(story.latest, then.candidate).scorecard
    if now.by_scorer.passes is not None:
        old_total = total_text(then.by_scorer.total, then.mark)
        new_total = total_text(now.by_scorer.total, now.mark)
        decision = "a pass" if now.by_scorer.passes else "not a pass"
        yield Paragraph(
            f"The candidate who appealed had a total of {old_total}. The new version gives them "
            f"{new_total}, which is {decision}."
        )


SLIDES: dict[str, Callable[[Talk], Iterator[Block]]] = {
    "Can this judge be trusted?": _setting,
    "These words drove one score": _heatmap,
    "This is its evidence": _evidence,
    "Is that explanation true?": _deletion,
    "Do experts mark the same words?": _experts,
    "Does it weigh what it should not?": _review,
    "What did that mean for one person?": _appeal,
    "The judge was revised": _revision,
    "Did the revision help?": _proof,
    "So, can this judge be trusted?": _conclusion,
}


class Deck(NamedTuple):
    """By title: the slides that are ready, and what each of the others needs."""

    ready: dict[str, list[Block]]
    lacking: dict[str, str]


def deck_for(talk: Talk) -> Deck:
    deck = Deck({}, {})
    for title, make in SLIDES.items():
        try:
            deck.ready[title] = list(make(talk))
        except XaiError as error:
            deck.lacking[title] = str(error)
    return deck
