"""The score card, and an explained answer as one HTML file that needs no network."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from xai_core.attribution.explained_answer import ExplainedAnswer
from xai_core.attribution.explanation import Explanation
from xai_core.attribution.methods import METHODS
from xai_core.rubric import Dimension
from xai_core.text.response import joined
from xai_core.views.answer.charts import score_title
from xai_core.views.answer.heatmap import heatmap_html, sentence_html
from xai_core.views.answer.passages import criteria_html, reasons_html
from xai_core.views.answer.tables import curve_table
from xai_core.views.rendering import render, stylesheet
from xai_core.views.words import wording

_LISTED = 3
# A longer answer needs smaller type to fit on one sheet.
_CHARACTERS_IN_LARGE_TYPE = 600


def score_html(
    explanation: Explanation, recorded: float | None = None, *, with_summary: bool = True
) -> Markup:
    """`recorded` is the score that counts, where the response has one in a project."""
    e = explanation
    score = e.score if recorded is None else recorded
    asked_again = ""
    if wording.points(score, e) != wording.points(e.score, e):
        asked_again = (
            "This is the recorded score. The judge does not always give the same: asked again for "
            f"this heatmap, it gave {wording.points(e.score, e)} on average."
        )

    def position(value: float) -> float | None:
        if e.scale is None:
            return None
        return min(100, max(0, 100 * (value - e.scale[0]) / (e.scale[1] - e.scale[0])))

    return render(
        "score.html",
        title=score_title(e),
        score=wording.points(score, e),
        asked_again=asked_again,
        noise=wording.points(e.noise_sd, e) if e.noise_sd else None,
        scale=e.scale and [f"{end:g}" for end in e.scale],
        score_at=position(score),
        baseline_at=position(e.baseline),
        baseline=_baseline_text(e),
        summary=wording.summary(e) if with_summary else "",
        # They were given for another draw, and may not fit the recorded score.
        rationale="" if asked_again else e.rationale,
    )


def _baseline_text(e: Explanation) -> str:
    baseline = wording.points(e.baseline, e)
    if e.baseline_declared:
        return f"An empty answer counts as {baseline}, as the judge refuses one"
    if e.sentence is not None:
        return f"Without this sentence it gets {baseline}"
    if e.masked:
        return f"With every word masked it gets {baseline}"
    return f"An empty answer gets {baseline}"


def dimension_html(dimension: Dimension) -> Markup:
    return render("dimension.html", dimension=dimension)


def evidence_html(answer: ExplainedAnswer, *, alone: bool = False) -> Markup:
    """The tables of criteria and of reasons. `alone`, they have no heatmap to light."""
    follow_ups = answer.follow_ups
    tables = Markup()
    if follow_ups.criteria:
        tables += criteria_html(
            follow_ups.criteria, answer.explanation, answer.dimensions, alone=alone
        )
    if follow_ups.reasons:
        tables += reasons_html(follow_ups.reasons, answer.explanation, alone=alone)
    return tables


def values_table(explanation: Explanation) -> pd.DataFrame:
    return explanation.to_frame().assign(competency=explanation.scorer.dimension)


def explanation_page(answer: ExplainedAnswer) -> str:
    """Everything, in full."""
    e = answer.explanation
    margins = [None] * len(e.spans) if e.margins is None else e.margins.tolist()
    rows = [
        (
            text,
            wording.value_text(value, e),
            wording.UNDEFINED if margin is None else f"± {wording.points(margin, e)}",
        )
        for text, value, margin in zip(e.texts, e.values, margins, strict=True)
    ]
    test = answer.follow_ups.deletion_test
    return render(
        "explanation.html",
        css=stylesheet(),
        e=e,
        question=answer.question,
        score=score_html(e, answer.recorded_score),
        heatmap=heatmap_html(e),
        evidence=evidence_html(answer, alone=True),
        sentences=[sentence_html(words) for words in answer.follow_ups.words],
        verdict=wording.verdict(test) if test else "",
        test_warnings=test.warnings if test else (),
        curve=curve_table(test.deletion).to_dict("records") if test else [],
        rubric=[dimension_html(dimension) for dimension in answer.dimensions],
        rows=rows,
        notes=wording.notes(e),
        caveat=wording.scope_caveat(e),
        provenance=wording.provenance(e),
    )


def one_page(answer: ExplainedAnswer) -> str:
    """For the candidate, or a committee: one score in plain words."""
    e = answer.explanation
    clear = [unit for unit in np.argsort(-e.tied_values, kind="stable") if e.clear[unit]]

    def listed(units: list[np.intp]) -> list[str]:
        return [
            f"“{wording.shortened(e.texts[i], 90)}” ({wording.value_text(e.values[i], e)})"
            for i in units[:_LISTED]
        ]

    helped = [unit for unit in clear if e.values[unit] > 0]
    hurt = [unit for unit in reversed(clear) if e.values[unit] < 0]
    return render(
        "one_page.html",
        css=stylesheet(),
        prose_size=1.1 if len(joined(e.response)) < _CHARACTERS_IN_LARGE_TYPE else 0.8,
        question=answer.question,
        score=score_html(e, answer.recorded_score, with_summary=False),
        heatmap=heatmap_html(e),
        lists=[
            ("What helped most" if e.signed else "Where the model looked most", listed(helped)),
            ("What held it back", listed(hurt)),
        ],
        evidence=evidence_html(answer, alone=True),
        rubric=[dimension_html(dimension) for dimension in answer.dimensions],
        how=METHODS[e.method].tells,
        warnings=e.warnings,
        caveat=wording.scope_caveat(e),
        provenance=wording.provenance(e),
    )
