"""One response: what experts marked, beside what the model weighed."""

import numpy as np
from markupsafe import Markup

from xai_core.attribution.explanation import Explanation
from xai_core.attribution.methods import METHODS
from xai_core.base.names import counted
from xai_core.data.annotation import Annotation
from xai_core.data.interview import SavedResponse
from xai_core.data.marks import MarkedResponse
from xai_core.text.response import Response
from xai_core.views.answer.heatmap import STRONGEST, Shade, full_colour, heatmap_html, prose_html
from xai_core.views.drawing import palette
from xai_core.views.drawing.blocks import Block, Paragraph, Prose
from xai_core.views.rendering import render
from xai_core.views.words import wording

# Shares of the heatmap's full colour, above which a part counts as rewarded, and below as ignored.
_REWARDED, _IGNORED = 0.25, 0.1
_PLAIN = Shade("muted", "transparent", "")


def consensus_html(marked: MarkedResponse, unit: str) -> Markup:
    signed = marked.is_signed
    weights = marked.weights(unit, signed=signed)
    marks = [
        Shade(
            "unsigned" if not signed else "raised" if column.mean() > 0 else "lowered",
            palette.rgba(
                palette.colour_of(column.mean(), signed=signed), STRONGEST * abs(column.mean())
            ),
            f"Marked by {np.count_nonzero(column)} of {len(column)}",
        )
        if column.any()
        else _PLAIN
        for column in weights.T
    ]
    return prose_html(marked.response.text, marked.units(unit), marks)


def _marks_panel(marked: MarkedResponse, unit: str) -> tuple[str, Markup, str]:
    key = "Purple: it matters."
    if marked.is_signed:
        key = "Solid blue: raises. Dashed orange: lowers."
    return f"Marked ({counted(len(marked.by_expert), 'set')})", consensus_html(marked, unit), key


def marks_beside_heatmap(marked: MarkedResponse, heatmap: Explanation) -> Markup:
    """The marks word by word, whatever the heatmap's units."""
    marks = _marks_panel(marked._replace(stored_units=()), "word")
    scorers = ("What moves the judge", heatmap_html(heatmap, legend=False), "")
    return render("panels.html", panels=[marks, scorers])


def side_by_side(marked: MarkedResponse, e: Explanation | None, unit: str) -> list[Block]:
    marked = marked._replace(stored_units=e.spans if e else ())
    panels = [_marks_panel(marked, unit)]
    if e is None:
        return [Prose(render("panels.html", panels=panels))]
    share = (marked.weights(unit, signed=False) > 0).mean(axis=0)
    strength = np.array(e.values) * e.clear / full_colour(e)
    model_only = (strength >= _REWARDED) & (share == 0)
    experts_only = (np.abs(strength) < _IGNORED) & (share >= 0.5)
    verb = "rewards" if e.signed else "attends to"
    only_model = Shade("unsigned", palette.rgba(palette.UNSIGNED, 0.4), "Only the model")
    only_experts = Shade("missed", palette.rgba(palette.MISSED, 0.35), "Only the experts")
    marks = [
        only_model if by_model else only_experts if by_experts else _PLAIN
        for by_model, by_experts in zip(model_only, experts_only, strict=True)
    ]
    panels += [
        (f"The model, by {METHODS[e.method].title}", heatmap_html(e), ""),
        (
            "Where they differ",
            prose_html(e.response, e.spans, marks),
            "Dotted purple: only the model. Double green: only the marks.",
        ),
    ]

    def listed(chosen: np.ndarray) -> str:
        texts = [wording.shortened(e.texts[i]).strip(".,;:") for i in np.flatnonzero(chosen)]
        return ", ".join(f"“{text}”" for text in texts) or "nothing"

    return [
        Prose(render("panels.html", panels=panels)),
        Paragraph(
            f"The model {verb}, and nobody marked: {listed(model_only)}."
            + " That may be irrelevant to the construct." * bool(model_only.any())
        ),
        Paragraph(
            f"Half or more marked, and the model shows no clear effect: {listed(experts_only)}."
        ),
    ]


def each_experts(marked: MarkedResponse) -> Markup:
    """Beside the words on which they differ, where there are several experts."""
    ways = np.sign(marked.weights("word", signed=marked.is_signed))
    differing = Shade("missed", palette.rgba(palette.MISSED, 0.35), "They differ")
    marks = [differing if np.ptp(column) else _PLAIN for column in ways.T]
    differences = prose_html(marked.response.text, marked.units("word"), marks)
    panels = [("Where they differ", differences, "")] if len(marked.by_expert) > 1 else []
    for name, annotation in marked.by_expert.items():
        panels.append(
            (
                name,
                consensus_html(marked._replace(by_expert={name: annotation}), "word"),
                _remarks(annotation),
            )
        )
    return render("panels.html", panels=panels)


def model_answer_html(response: Response, answer: Annotation) -> Markup:
    marked = MarkedResponse(SavedResponse(0, "", "", 1, True, response, None), {"": answer})
    return render(
        "panels.html", panels=[("A model answer", consensus_html(marked, "word"), _remarks(answer))]
    )


def _remarks(annotation: Annotation) -> str:
    score = "" if annotation.score is None else f"Score {annotation.score:g}. "
    return f"{score}{annotation.comment}".strip()
