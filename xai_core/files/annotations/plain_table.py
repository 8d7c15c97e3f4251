"""A table with a row for each mark: the selected text, or its start and end."""

from collections.abc import Mapping

from xai_core.base.errors import XaiError
from xai_core.data.annotation import STRONGEST
from xai_core.files.annotations.found import (
    FoundMarks,
    Labelled,
    MarkSet,
    fitted,
    located,
    origin_of,
)
from xai_core.files.columns import ID_NAMES, RESPONSE_NAMES, as_number
from xai_core.text.response import Response, as_response

SELECTED = ["selectedtext", "selected", "selection", "highlight", "highlightedtext", "rationale"]
START = ["start", "startoffset", "begin"]
_END = ["end", "endoffset", "stop"]
_WHO = ["expert", "annotator", "rater", "sme"]
_WAY = ["direction", "way", "effect", "label"]
_CLASS = ["sentiment", "goldlabel", "class"]


class PlainTable:
    def __init__(self, known: Mapping[tuple[str, str], Response]) -> None:
        """`known` gives the text of an item and id, for a table that does not hold it."""
        self._known = known
        self._items: dict[str, list[str]] = {}
        for item, key in known:
            self._items.setdefault(key, []).append(item)
        self._sheets: dict[tuple[object, ...], MarkSet] = {}

    def _response(self, item: str, key: str) -> Response:
        items = [item] if (item, key) in self._known else self._items.get(key, [])
        if len(items) != 1:
            raise XaiError(
                f"It has no text, and the id “{key}” is not that of just one response here."
            )
        return self._known[items[0], key]

    def __call__(self, row: dict[str, str], place: str, found: FoundMarks) -> None:
        def cell(*names: str) -> str:
            return next((row[name] for name in names if name in row), "")

        key, who, text = cell(*ID_NAMES).strip(), cell(*_WHO).strip(), cell(*RESPONSE_NAMES)
        response = as_response(text) if text.strip() else self._response(cell("item"), key)
        own = (who, key, response, cell("item"), cell("dimension"), cell("rubricversion"))
        if (sheet := self._sheets.get(own)) is None:
            sheet = MarkSet(place, response, who, key, cell(*_CLASS).strip() or None)
            sheet.done = cell("done").strip().lower() not in ("false", "no", "0")
            sheet.item, sheet.dimension = cell("item").strip(), cell("dimension").strip()
            sheet.origin, sheet.practice = (
                origin_of(cell("madeby")),
                cell("practice").lower() == "true",
            )
            found.sheets.append(self._sheets.setdefault(own, sheet))
        with found.record(place, sheet):
            sheet.comment = cell("comment") or sheet.comment
            if cell("expertscore", "score").strip():
                sheet.score = as_number(cell("expertscore", "score"))
            names = [segment.name for segment in response]
            segment = names.index(cell("segment")) if cell("segment") else 0
            quoted = cell(*SELECTED).strip()
            if cell(*START).strip():
                start, end = (int(as_number(cell(*names))) for names in (START, _END))
                span = fitted(response, start, end, quoted, segment)
            elif quoted:
                span = located(response, quoted, segment)
            else:
                return
            strength = as_number(cell("strength").strip() or str(STRONGEST))
            if strength not in range(1, STRONGEST + 1):
                raise XaiError(f"The strength is {strength:g}. It must be 1, 2 or 3.")
            if cell("rank").strip():
                sheet.ranks[span] = as_number(cell("rank"))
            else:
                sheet.spans.append(
                    Labelled(span, cell(*_WAY).strip(), int(strength), cell("criterion"))
                )
