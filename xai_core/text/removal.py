"""The response with some of its units taken out."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from xai_core.text.response import Response
from xai_core.text.units import Span

# Stands for one masked token. Unicode keeps this code point out of all exchanged text.
HIDDEN = "\ufdd0"


class Remover:
    """Keeping every unit gives the original exactly. Text outside the units always stays.

    A removed unit takes one of its two gaps with it, so that deletion leaves no double space
    to tip off the model. The wider gap stays, which keeps paragraph breaks.
    """

    def __init__(
        self, response: Response, spans: Sequence[Span], fillers: Sequence[str] | None = None
    ) -> None:
        self._response = response
        self._pieces: list[list[tuple[str, str, int]]] = [[] for _ in response]
        self._tails = []
        self._fillers = fillers
        cursors = [0] * len(response)
        for index, span in enumerate(spans):
            before = response[span.segment].text[cursors[span.segment] : span.start]
            gap = self._add_fixed(span.segment, before)
            self._pieces[span.segment].append((gap, span.text_in(response), index))
            cursors[span.segment] = span.end
        for number, segment in enumerate(response):
            self._tails.append(self._add_fixed(number, segment.text[cursors[number] :]))
        self._plain_words = self._words_if_plain(spans) if fillers is None else None

    def _words_if_plain(self, spans: Sequence[Span]) -> list[str] | None:
        """Most responses are their units with single spaces between, and need only a join."""
        words = [span.text_in(self._response) for span in spans]
        return words if [segment.text for segment in self._response] == [" ".join(words)] else None

    def _add_fixed(self, segment: int, text: str) -> str:
        """Record any text that is no unit, and return the white space after it."""
        body = text.strip()
        if not body:
            return text
        lead, _, trail = text.partition(body)
        self._pieces[segment].append((lead, body, -1))
        return trail

    def keeping(self, mask: ArrayLike) -> Response:
        keep = [*np.asarray(mask, dtype=bool).tolist(), True]  # index -1 marks fixed text
        if self._plain_words is not None:
            return (self._response[0]._replace(text=" ".join(compress(self._plain_words, keep))),)
        return tuple(
            segment._replace(text=self._rebuilt(pieces, tail, keep))
            for segment, pieces, tail in zip(self._response, self._pieces, self._tails, strict=True)
        )

    def _rebuilt(self, pieces: list[tuple[str, str, int]], tail: str, keep: list[bool]) -> str:
        out: list[str] = []
        carried: str | None = None
        for gap, text, index in pieces:
            if carried is not None and carried != gap:
                gap = max(carried, gap, key=lambda space: (space.count("\n"), len(space)))
            if keep[index]:
                out.append(text if carried is not None and not out else gap + text)
                carried = None
            elif self._fillers is not None:
                out.append(gap + self._fillers[index])
            else:
                carried = gap
        return "".join(out) + (tail if carried is None else "")
