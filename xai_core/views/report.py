"""All the evidence on a scorer as one HTML file that needs no network, and as tables."""

from collections.abc import Iterator
from datetime import date

import pandas as pd
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from xai_core.attribution.methods import METHODS
from xai_core.base.errors import XaiError
from xai_core.base.version import VERSION
from xai_core.cohort.agreement import agreement, most_explained_unit
from xai_core.cohort.evidence import Evidence
from xai_core.cohort.marks import marks_for
from xai_core.scorers.trained import record_of
from xai_core.store.tables import Project
from xai_core.views import agreement as agreement_views
from xai_core.views import audit, fairness, rewards, validity
from xai_core.views.blocks import Block, Chart, Heading, Prose, Say, Table, section
from xai_core.views.explanation_page import dimension_html
from xai_core.views.rendering import render, stylesheet

Sections = dict[str, list[Block]]
# What fits across A4 and Letter paper.
_CHART_WIDTH = 680
_LIMITS = (
    "Every figure is about this scorer, on these responses and this rubric. It may not hold for "
    "other candidates, questions or versions of the model.",
    "Intervals show sampling error only. They do not cover a sample unlike the real candidates.",
    "Flags are customary prompts for review. This report does not say that a scorer is valid, "
    "fair or lawful.",
    "Explanations come from removing words, which makes texts that no candidate would write.",
    "The audit tries a fixed list of English edits. A bias that it does not try is not seen.",
)


def _verbatim(text: str) -> Prose:
    return Prose(Markup("<pre>{}</pre>").format(text))


@section
def _scorer(evidence: Evidence) -> Iterator[Block]:
    if not evidence.scorer:
        raise XaiError(
            f"The scores in “{evidence.name}” were made elsewhere, by an unknown prompt."
        )
    if not evidence.infos:
        raise XaiError(f"Not run: {evidence.name} has scored nothing yet.")
    if len({(info.revision, info.precision) for info in evidence.infos}) > 1:
        yield Say("The scores come from more than one revision or precision of the model.", "flag")
    for info in evidence.infos:
        facts = [info.name, info.kind, info.dimension, info.revision, info.precision]
        yield Say(" · ".join(filter(None, facts)))
        yield from map(_verbatim, info.prompts)
    if evidence.infos[0].kind == "statements" and not evidence.scorer.settings.calibration:
        yield Say("It is a small, uncalibrated model for exploring, not for deciding.", "flag")


@section
def _data(evidence: Evidence) -> Iterator[Block]:
    rows = evidence.rows
    yield Say(
        f"{len(rows):,} responses, with a median of {rows.words.median():g} words. "
        f"{rows.human.notna().sum():,} were rated ({', '.join(evidence.raters) or 'no raters'})."
    )
    yield from validity.distribution(evidence)
    for item, saved in evidence.cohort.rubrics.items():
        if evidence.item in (None, item):
            yield Heading(f"Rubric for {item}, version {saved.version}")
            yield Say(saved.rubric.question, "note")
            yield from (Prose(dimension_html(d)) for d in saved.rubric.dimensions)


@section
def expert_agreement(evidence: Evidence) -> Iterator[Block]:
    if not evidence.scorer or not (marks := marks_for(evidence.scorer)).responses:
        raise XaiError("Not run: there are no finished marks, or no scorer to explain.")
    marks = marks.among(evidence.counted_ids)
    yield from agreement_views.caveats(marks)
    unit = most_explained_unit(evidence.scorer, marks)
    found = agreement(evidence.scorer, marks, list(METHODS), unit, signed=False)
    yield from agreement_views.agreement_section(found)


@section
def _reproduction(evidence: Evidence) -> Iterator[Block]:
    yield Say(
        f"Rubric Lens {VERSION}. Import this project's file to get every response, rubric and "
        f"result. The cut score is {evidence.cut:g}; intervals use 1,000 resamples, with seed 0."
    )
    if evidence.scorer:
        settings = evidence.scorer.settings
        left_out = {"trained_on": True, "calibration": {"held_out"}}
        yield _verbatim(settings.model_dump_json(indent=2, exclude_none=True, exclude=left_out))  # type: ignore[arg-type]
        if record := record_of(settings.model):
            yield _verbatim(record.model_dump_json(indent=2, exclude={"trained_on"}))
        runs = "; ".join(evidence.variants("explanation")) or "none"
        yield Say(f"Explanations, by method, unit, budget and seed: {runs}.", "note")


def sections_of(evidence: Evidence) -> Sections:
    worst = [audit.worst_pairs(effect) for effect in evidence.audit if effect.alarm]
    return {
        "Scorer and prompt": _scorer(evidence),
        "Data": _data(evidence),
        "Agreement with raters": validity.validity_section(evidence),
        "Groups": fairness.fairness_section(evidence),
        "What is rewarded": rewards.rewards_section(evidence),
        "Faithfulness": rewards.faithfulness_section(evidence),
        "Agreement with experts' marks": expert_agreement(evidence),
        "Audit": [*audit.audit_section(evidence), *worst],
        "Limits": [Say(limit) for limit in _LIMITS],
        "To reproduce it": _reproduction(evidence),
    }


def status_of(blocks: list[Block]) -> str:
    tones = [block.tone for block in blocks if isinstance(block, Say)]
    if "missing" in tones and not any(isinstance(b, Table | Chart) for b in blocks):
        return "Not run"
    return "Flagged" if "flag" in tones else ""


def report_html(project: Project, evidence: Evidence, sections: Sections) -> str:
    def drawn(chart: Chart) -> Markup:
        figure = type(chart.figure)(chart.figure)
        figure.update_layout(template="plotly_white", width=_CHART_WIDTH)
        options = {"full_html": False, "include_plotlyjs": False, "config": {"staticPlot": True}}
        return Markup(figure.to_html(**options))

    return render(
        "report.html",
        project=project,
        evidence=evidence,
        sections=sections,
        status_of=status_of,
        drawn=drawn,
        css=stylesheet(),
        plotly=Markup(get_plotlyjs()),
        today=date.today().isoformat(),
    )


def report_tables(evidence: Evidence, sections: Sections) -> dict[str, pd.DataFrame]:
    rows = evidence.rows.drop(columns="fingerprint").rename(columns={"seen": "used in training"})
    beside = pd.concat([evidence.cohort.human, evidence.cohort.groups], axis=1)
    tables = (b for blocks in sections.values() for b in blocks if isinstance(b, Table))
    beside = beside.rename(columns={name: f"{name} (file)" for name in rows})
    return {"scores": rows.join(beside)} | {t.name: t.data for t in tables}
