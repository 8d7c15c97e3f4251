"""The response as prose, coloured by what each unit did."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from xai_core.attribution.explanation import Explanation
from xai_core.text.response import Response, as_response
from xai_core.text.units import Span, split
from xai_core.views.drawing import palette
from xai_core.views.rendering import render
from xai_core.views.words import wording

# Full colour takes at least this share of the scale, so that noise is not stretched to fill it.
_COLOUR_FLOOR = 0.1
STRONGEST = 0.62
_MUTED = 0.3


class Shade(NamedTuple):
    style: str
    colour: str
    tip: str


class Run(NamedTuple):
    """Characters that share a unit, a clickable piece and whether the model can read them."""

    text: str
    unit: int
    piece: int
    unreadable: bool


def full_colour(explanation: Explanation) -> float:
    largest = float(np.abs(explanation.values).max())
    if not explanation.signed:
        return max(largest, min(1.0, 2 / len(explanation.values)))
    return max(largest, _COLOUR_FLOOR * explanation.scale_width)


def strikable(explanation: Explanation) -> list[Span]:
    """What a click strikes out: a word, or a token where those are the units."""
    if explanation.unit in ("word", "token"):
        return list(explanation.spans)
    return split(explanation.response, "word")


def heatmap_html(
    explanation: Explanation,
    *,
    struck: Collection[int] | None = None,
    legend: bool = True,
    beside: Sequence[Explanation] = (),
) -> Markup:
    """With `struck`, which indexes `strikable`, words can be clicked. It shares its scale of
    colour with the heatmaps that it stands `beside`.
    """
    e = explanation
    limit = max(map(full_colour, [explanation, *beside]))
    pieces = [] if struck is None else strikable(e)
    clear = e.clear
    named = wording.strongest(e)
    marks = [
        _mark(e, index, limit, clear=bool(clear[index]), is_named=index in named)
        for index in range(len(e.spans))
    ]
    prose = prose_html(e.response, e.spans, marks, pieces, struck or (), e.unreadable)
    if not legend:
        return prose
    return prose + render(
        "legend.html",
        signed=e.signed,
        what=wording.quantity(e),
        raised=palette.rgba(palette.colour_of(1, signed=e.signed), STRONGEST),
        lowered=palette.rgba(palette.LOWERED, STRONGEST),
        highest=wording.value_text(limit, e),
        lowest=wording.value_text(-limit, e),
        any_muted=e.stderr is not None and not e.exact and not clear.all(),
        any_unreadable=bool(e.unreadable),
    )


def sentence_html(explanation: Explanation) -> Markup:
    """Only the stretch that its units cover."""
    e = explanation
    (segment, start, _), end = e.spans[0], e.spans[-1].end
    own = {
        "response": as_response(e.response[segment].text[start:end]),
        "spans": [Span(0, span.start - start, span.end - start) for span in e.spans],
        "unreadable": (),
    }
    return heatmap_html(e.model_copy(update=own), legend=False)


def selection_html(response: Response, spans: Sequence[Span], kept: Sequence[bool]) -> Markup:
    """The text as the scorer saw it, with what was taken out struck through."""
    marks = [Shade("kept" if keep else "removed", "transparent", "") for keep in kept]
    return prose_html(response, spans, marks)


def _mark(e: Explanation, index: int, limit: float, *, clear: bool, is_named: bool) -> Shade:
    """A unit that `is_named` in the summary is underlined, however little it did."""
    value = e.values[index]
    tip = wording.value_text(value, e) + ("" if e.signed else " of the attention")
    if not e.exact and e.margins is not None:
        low, high = (wording.value_text(value + side * e.margins[index], e) for side in (-1, 1))
        tip += f" (95% interval {low} to {high})" + ("" if clear else ", may be chance or tiny")
    style = "unsigned" if not e.signed else "raised" if value > 0 else "lowered"
    strength = abs(value) / limit
    alpha = STRONGEST * strength * (1 if clear else _MUTED)
    colour = palette.rgba(palette.colour_of(value, signed=e.signed), alpha)
    return Shade(style if is_named or (clear and strength >= 0.08) else "muted", colour, tip)


def prose_html(
    response: Response,
    spans: Sequence[Span],
    marks: Sequence[Shade],
    pieces: Sequence[Span] = (),
    struck: Collection[int] = (),
    unreadable: Sequence[Span] = (),
) -> Markup:
    segments = [
        (segment, groupby(_runs(index, segment.text, spans, pieces, unreadable), lambda r: r.unit))
        for index, segment in enumerate(response)
    ]
    return render("prose.html", segments=segments, marks=marks, struck=struck)


def _runs(segment: int, text: str, *layers: Sequence[Span]) -> Iterator[Run]:
    owners = np.full((len(text), len(layers)), -1)
    for column, spans in enumerate(layers):
        for index, span in enumerate(spans):
            if span.segment == segment:
                owners[span.start : span.end, column] = index
    by_owner = groupby(zip(text, owners.tolist(), strict=True), key=lambda pair: pair[1])
    for (unit, piece, unread), characters in by_owner:
        yield Run("".join(character for character, _ in characters), unit, piece, unread >= 0)
