"""What every other finding must be read with: the model, and what is left out of the figures."""

from collections.abc import Iterator

from xai_core.base.names import counted, folded, listed
from xai_core.checks.check import Check
from xai_core.data.evidence import Evidence, remembered
from xai_core.data.findings import Finding
from xai_core.data.results import SCORING, ScoreDetails
from xai_core.scorers.base import ScorerInfo
from xai_core.scorers.kinds import is_remote, kind_of
from xai_core.scorers.trained import record_of
from xai_core.scorers.versions import mixed_warning
from xai_core.views.words.wording import SMALL_KINDS

_FEWEST_FOR_TWINS = 10


class Setup(Check):
    """Facts about the scorer and the data. None is a test of chance."""

    id = "set-up"
    title = "Are the scores and the data in order?"

    def findings(self, evidence: Evidence) -> list[Finding]:
        findings = [
            *self.on_scores(evidence),
            *self.on_ratings(evidence),
            *self._on_model(evidence),
        ]
        text = "The scores are up to date and from one model, and no rating is left out."
        if not findings:
            evidence.require_scores()
        return findings or [self.finding("clear", text)]

    def on_scores(self, evidence: Evidence) -> Iterator[Finding]:
        tally = evidence.tally
        if mixed := mixed_warning(tally.versions, "scores"):
            advice = "To score them all with the current model, add the judge under a new name."
            yield self.finding("flag", mixed, subject="mixed versions", advice=advice)
        if twins := _twins(evidence):
            text = f"These competencies have the same score on every answer: {listed(twins)}."
            advice = "Check that the judge's reply has a separate score for each."
            yield self.finding("flag", text, subject="same number twice", advice=advice)
        if untaught := _untaught(evidence):
            text = f"This judge was not trained on {listed(untaught)}."
            advice = "Train a judge for those, or do not rely on this one there."
            yield self.finding("flag", text, subject="not trained on", advice=advice)
        if tally.stale:
            stale = counted(tally.stale, "score")
            text = f"The rubric or the answer has changed since the judge gave {stale}."
            advice = "Score the answers again. Until then, the old scores count."
            yield self.finding("undecided", text, subject="out of date", advice=advice)
        if evidence.unscorable:
            text = (
                "These questions were not scored, as they have no rubric: "
                f"{listed(evidence.unscorable)}."
            )
            advice = "Add one on the Projects page."
            yield self.finding("not tested", text, subject="no rubric", advice=advice)

    def on_ratings(self, evidence: Evidence) -> Iterator[Finding]:
        strays = evidence.ratings.score[evidence.ratings.stray]
        if len(strays):
            values = listed(f"{score:g}" for score in sorted(strays))
            text = (
                f"The figures leave out {counted(len(strays), 'rating')} for being off the scale: "
                f"{values}."
            )
            yield self.finding("not tested", text, subject="off the scale")
        items = {dimension.item for dimension in evidence.dimensions}
        if loose := sum(d.ratings for d in evidence.interview.unplaced if d.item in items):
            text = (
                f"The figures leave out {counted(loose, 'rating')} whose competency is not known."
            )
            advice = "Choose their competency on the Projects page."
            yield self.finding("not tested", text, subject="no competency", advice=advice)

    def _on_model(self, evidence: Evidence) -> Iterator[Finding]:
        covered = {dimension.id for dimension in evidence.dimensions}
        if left := [d for d in evidence.interview.dimensions if d.id not in covered and d.weight]:
            names = listed(f"{d.item}, {d.name}" for d in left)
            text = f"These findings cover only a part of the project, and leave out {names}."
            yield self.finding("not tested", text, subject="part of the project")
        if not evidence.scorer:
            return
        settings = evidence.scorer.settings
        if len({(info.revision, info.precision) for info in scorer_infos(evidence)}) > 1:
            text = (
                "The scores come from more than one release of the model, or from different "
                "precision settings."
            )
            advice = "To score them all alike, add the judge under a new name."
            yield self.finding("flag", text, subject="mixed revisions", advice=advice)
        if settings.is_superseded:
            text = "These scores were made by an earlier version of the built-in judge."
            advice = "To score with the present version, add the built-in judge again."
            yield self.finding("undecided", text, subject="earlier version", advice=advice)
        if kind_of(settings) in SMALL_KINDS and not settings.calibration:
            text = "This is a small model for exploring, and its scores are often a level off."
            advice = "Do not decide about people with it as it stands."
            yield self.finding("flag", text, subject="small model", advice=advice)


@remembered
def score_warnings(evidence: Evidence) -> list[str]:
    """What any figure from these scores must be read with, for callers that show no findings."""
    check = Setup()
    findings = [*check.on_scores(evidence), *check.on_ratings(evidence)]
    warnings = [f"{finding.text} {finding.advice}".strip() for finding in findings]
    of_all = f"of {len(evidence.rows):,}"
    if failed := evidence.tally.failed:
        warnings.append(f"Failed scores are left out of the figures: {failed:,} {of_all}.")
    if evidence.scorer and (waiting := len(evidence.unscored)):
        warnings.append(f"Scores not yet made are left out of the figures: {waiting:,} {of_all}.")
    return warnings


@remembered
def scorer_infos(evidence: Evidence) -> list[ScorerInfo]:
    """What the scorer said of itself, once for each prompt and revision that it ran with."""
    results = evidence.records.results(SCORING, evidence.dimensions)
    infos = (scored.scorer for _, scored in evidence.records.values(results, ScoreDetails))
    return list({info.fingerprint: info for info in infos if info}.values())


def _twins(evidence: Evidence) -> list[str]:
    """Dimensions that have another's score on every response, as when one number in a reply is
    read for both.
    """
    if not (evidence.scorer and is_remote(evidence.scorer.settings)):
        return []
    rows = evidence.rows.dropna(subset="score")
    table = rows.pivot(index="response_id", columns="dimension", values="score")
    table = table.loc[:, (table.nunique() > 1) & (table.count() >= _FEWEST_FOR_TWINS)]
    return list(table.columns[table.T.duplicated(keep=False)]) if table.size else []


def _untaught(evidence: Evidence) -> list[str]:
    """What a trained scorer is judged on here, but was not trained on."""
    record = evidence.scorer and record_of(evidence.scorer.settings.model)
    if not (record and record.item):
        return []
    learnt = (record.item, folded(record.dimension))
    return [
        f"{d.item}, {d.name}" for d in evidence.dimensions if (d.item, folded(d.name)) != learnt
    ]
