"""Whether the scorer weighs the passages that experts marked, and where the two part."""

from collections.abc import Iterator
from typing import NamedTuple

from xai_core.base.errors import XaiError
from xai_core.base.names import counted
from xai_core.checks.check import Allowance, Check, state_of
from xai_core.checks.experts.figures import CHANCE, by_criterion, marks_for, usual_agreement
from xai_core.checks.experts.meanings import MEANINGS, EncodingSentences
from xai_core.checks.experts.partings import (
    HEATMAP,
    Parting,
    Partings,
    answers_to_compare,
    partings_in,
)
from xai_core.checks.experts.partings_section import (
    advice_on,
    examples_of,
    partings_section,
    said_of,
    themes_table,
)
from xai_core.checks.experts.section import agreement_section, caveats, criteria_section
from xai_core.checks.experts.themes import FEWEST_CANDIDATES, likeliest_suspect
from xai_core.data.evidence import Evidence, remembered
from xai_core.data.findings import Finding, State
from xai_core.data.marks import Marks
from xai_core.data.results import EXPERTS, ResultSpec
from xai_core.jobs.task import Work, still_to_do, work_on
from xai_core.metrics.plausibility import MEASURES
from xai_core.views.drawing.blocks import Block, number, under
from xai_core.views.words.phrases import competency_of, sentence

# The subject of the finding that stands for the themes while none is a finding of its own.
_THEMES = "kinds of sentence"
_MEASURE = MEASURES[0]
# Of the lead that markers have over chance with each other.
_FAR_SHORT = 0.25
_AT_A_TIME = 5
_EXAMPLES = 5
_COMPARE = "Run a review, or compare them on the Experts page."
_MORE_MARKS = "More marked answers would decide it."


class MarkedCompetency(NamedTuple):
    """The evidence on one competency, with the marks that count on it."""

    evidence: Evidence
    marks: Marks

    @property
    def name(self) -> str:
        return self.evidence.dimensions[0].name

    @property
    def marker(self) -> str:
        """A model is never called an expert."""
        return "marker" if self.marks.by_models else "expert"

    @property
    def can_have_themes(self) -> bool:
        candidates = {marked.response.candidate for marked in self.marks.responses.values()}
        return len(candidates) >= FEWEST_CANDIDATES

    def sentence(self, rest: str) -> str:
        return sentence(competency_of(self.evidence, self.evidence.dimensions[0]), rest)


class ExpertAgreement(Check):
    """Sets the scorer's heatmaps against the marks: on the whole, and by kind of sentence."""

    id = "experts"
    title = "Does it weigh what experts weigh?"
    chance = 0.002
    weight = 10
    tasks = (EncodingSentences(),)

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        for competency, partings in _partings(evidence):
            yield self._on_the_whole(competency)
            named = [parting for parting in partings.themes if parting.is_finding]
            for parting in named:
                yield self._on_theme(competency, parting)
            if not named:
                yield self._on_no_theme(competency, partings)

    def _on_the_whole(self, competency: MarkedCompetency) -> Finding:
        evidence, marks = competency
        markers = "the model-labelled marks" if marks.by_models else "your experts' marks"
        try:
            agreement = usual_agreement(evidence, marks)
            methods = [m for m in agreement.methods if agreement.figure(m, _MEASURE).n]
        except XaiError:
            methods = []
        if not methods:
            text = competency.sentence(f"its heatmaps were not yet set against {markers}")
            return self.finding("not tested", text, dimension=competency.name, advice=_COMPARE)
        best = max(methods, key=lambda method: agreement.figure(method, _MEASURE).value)
        lead = agreement.above_chance(best, _MEASURE)
        beats_chance = agreement.beats_chance(best, _MEASURE)
        shared = agreement.where_markers_meet()
        markers_lead = shared.above_chance(EXPERTS, _MEASURE)
        line = _FAR_SHORT * markers_lead.value
        far_short = markers_lead.low > 0 and shared.above_chance(best, _MEASURE).is_below(
            line, 0.025
        )
        state = state_of(is_flagged=far_short and not beats_chance, is_ruled_out=beats_chance)
        verdicts = {
            "flag": f"what moves the judge has little to do with {markers}",
            "clear": f"what moves the judge matches {markers} better than chance",
            "undecided": f"it is not yet known whether what moves the judge matches {markers}",
        }
        advice = {
            "flag": "Read some marked answers beside their heatmaps, on the Experts page.",
            "undecided": _MORE_MARKS,
        }
        figures = (
            f"the match is {number(agreement.figure(best, _MEASURE).value)} out of 1 over "
            f"{counted(lead.n, 'candidate')}, where chance gives "
            f"{number(agreement.figure(CHANCE, _MEASURE).value)}"
        )
        if markers_lead.n:
            each_other = number(shared.figure(EXPERTS, _MEASURE).value)
            yardstick = f"the {competency.marker}s match each other at {each_other}"
            if agreement.is_all_shared(_MEASURE):
                figures += f" and {yardstick}"
            else:
                figures += (
                    f"; on the {markers_lead.n:,} that several marked it is "
                    f"{number(shared.figure(best, _MEASURE).value)}, and {yardstick}"
                )
        if state == "undecided" and lead.n < FEWEST_CANDIDATES:
            figures = f"with {counted(lead.n, 'candidate')} to compare, it is too early to tell"
        return self.finding(
            state,
            competency.sentence(f"{verdicts[state]}: {figures}"),
            dimension=competency.name,
            effect=lead,
            examples=evidence.examples(
                evidence.rows[evidence.rows.response_id.isin(marks.responses)]
            ),
            advice=advice.get(state, ""),
        )

    def _on_theme(self, competency: MarkedCompetency, parting: Parting) -> Finding:
        effect = parting.judged.theme.effect
        places = dict.fromkeys(each.place for each in parting.shown)
        unnamed = said_of(parting, competency.marker, "one that is not shown here")
        return self.finding(
            "flag" if parting.judged.verdict == "flag" else "undecided",
            competency.sentence(said_of(parting, competency.marker, parting.name)),
            subject=parting.name,
            dimension=competency.name,
            effect=effect,
            examples=tuple(places)[:_EXAMPLES],
            advice=advice_on(parting),
            severity=1 + abs(effect.value),
            anonymous_text=competency.sentence(unnamed),
        )

    def _on_no_theme(self, competency: MarkedCompetency, partings: Partings) -> Finding:
        def finding(state: State, text: str, advice: str = "") -> Finding:
            said = competency.sentence(text)
            return self.finding(
                state, said, subject=_THEMES, dimension=competency.name, advice=advice
            )

        parties = f"the judge and the {competency.marker}s"
        untested = f"the kinds of sentence on which {parties} differ were not looked for"
        if partings.obstacle:
            reason = f"{untested}, as the sentence encoder could not be loaded"
            return finding("not tested", reason, partings.obstacle)
        if not partings.themes and partings.waiting and competency.can_have_themes:
            return finding("not tested", untested, _COMPARE)
        if not partings.themes:
            reason = (
                f"{untested}, as no kind is in the marked answers of {FEWEST_CANDIDATES} people"
            )
            return finding("not tested", reason, "Ask for more answers to be marked.")
        kinds = counted(len(partings.themes), "kind")
        tested = sum(len(parting.judged.theme.sentences) for parting in partings.themes)
        scope = (
            f"{kinds} of sentence tested, which hold {tested:,} of the {partings.sentences:,} "
            f"sentences in {counted(len(partings.compared), 'answer')}"
        )
        if partings.waiting:
            left = counted(partings.waiting, "marked answer")
            text = f"no difference between {parties} is shown yet on the {scope}; {left} to go"
            return finding("undecided", text, _COMPARE)
        if unsure := sum(parting.judged.verdict != "clear" for parting in partings.themes):
            text = f"no difference between {parties} is shown on the {scope}, but on {unsure:,} "
            return finding("undecided", text + "it is not ruled out", _MORE_MARKS)
        return finding("clear", f"{parties} agree on the {scope}")

    def section(self, evidence: Evidence) -> Iterator[Block]:
        every = _partings(evidence)
        for competency, partings in every:
            blocks = [*partings_section(partings), *_agreement_blocks(competency)]
            yield from under(competency.evidence.scope, blocks) if len(every) > 1 else blocks

    def detail(self, evidence: Evidence, finding: Finding) -> Iterator[Block]:
        for competency, partings in _partings(evidence):
            if competency.name != finding.dimension:
                continue
            if not finding.subject:
                yield from _agreement_blocks(competency)
            elif finding.subject == _THEMES:
                yield from themes_table(partings)
            for parting in partings.themes:
                if parting.name == finding.subject:
                    yield from examples_of(parting, partings)

    def next_work(self, evidence: Evidence, allowance: Allowance) -> list[Work]:
        """It never stops early, as a theme needs all the answers that hold it."""
        work = []
        for competency in _marked(evidence):
            if competency.can_have_themes:
                work += _waiting(competency, MEANINGS)
            work += _waiting(competency, HEATMAP)[:_AT_A_TIME]
        return work


def parting_of(evidence: Evidence, finding: Finding) -> Parting | None:
    """The theme that a finding is about. Where it names none, the likeliest suspect, if any."""
    for competency, partings in _partings(evidence):
        suspect = likeliest_suspect([parting.judged for parting in partings.themes])
        for parting in partings.themes:
            is_suspect = finding.subject == _THEMES and parting.judged is suspect
            is_meant = is_suspect or parting.name == finding.subject
            if is_meant and competency.name == finding.dimension:
                return parting
    return None


@remembered
def _marked(evidence: Evidence) -> list[MarkedCompetency]:
    every = [MarkedCompetency(part, marks_for(part)) for part in evidence.by_dimension]
    marked = [competency for competency in every if competency.marks.responses]
    if not marked:
        raise XaiError(
            "Whether it weighs what experts weigh was not tested, as no answer has been marked. "
            "Ask experts to mark some."
        )
    evidence.require_scorer("Whether it weighs what experts weigh")
    return marked


@remembered
def _partings(evidence: Evidence) -> list[tuple[MarkedCompetency, Partings]]:
    marked = _marked(evidence)
    chance = ExpertAgreement.chance / len(marked)
    return [(competency, partings_in(*competency, chance)) for competency in marked]


def _waiting(competency: MarkedCompetency, spec: ResultSpec) -> list[Work]:
    """What failed before comes last."""
    evidence = competency.evidence
    turns = {each: turn for turn, each in enumerate(answers_to_compare(competency.marks))}
    rows = evidence.counted[evidence.counted.response_id.isin(turns)]
    waiting = still_to_do(work_on(rows, evidence.dimensions, spec), evidence.records)
    tried = {result.response_id for result in evidence.records.results(spec, evidence.dimensions)}
    return sorted(waiting, key=lambda work: (work.response_id in tried, turns[work.response_id]))


def _agreement_blocks(competency: MarkedCompetency) -> Iterator[Block]:
    evidence, marks = competency
    yield from caveats(marks)
    agreement = usual_agreement(evidence, marks)
    yield from agreement_section(agreement)
    yield from criteria_section(by_criterion(evidence, marks, agreement.methods, agreement.unit))
