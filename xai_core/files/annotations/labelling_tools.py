"""Exports of doccano and Prodigy, and our own JSONL."""

import re
from typing import Any

from xai_core.base.errors import XaiError
from xai_core.data.annotation import Annotation
from xai_core.files.annotations.found import (
    FoundMarks,
    Labelled,
    MarkSet,
    fitted,
    from_utf16,
    origin_of,
)
from xai_core.rubric import Rubric
from xai_core.text.response import Segment, as_response

Record = dict[str, Any]


def doccano(record: Record, place: str, found: FoundMarks) -> None:
    sheet = MarkSet(place, as_response(record.get("text") or record["data"]))
    sheet.key = str(record.get("id", ""))
    listed = next(record[name] for name in ("entities", "label", "labels") if name in record)
    if not listed:
        raise XaiError("It has no marks, which is how doccano exports a text that nobody reached.")
    fields = ("start_offset", "end_offset", "label")
    entities = [[own[name] for name in fields] if isinstance(own, dict) else own for own in listed]
    text, offsets = sheet.response[0].text, [at for own in entities for at in own[:2]]
    # Its page counts an emoji twice, and its import counts it once. Marks end where words do.
    edges = {at for word in re.finditer(r"\w+|\S", text) for at in word.span()}
    as_units = [from_utf16(text, at) for at in offsets]
    fits = sum(at in edges for at in as_units), sum(at in edges for at in offsets)
    found.sheets.append(sheet)
    for start, end, label in entities:
        with found.record(place, sheet):
            if fits[0] >= fits[1]:
                start, end = from_utf16(text, start), from_utf16(text, end)
            sheet.spans.append(Labelled(fitted(sheet.response, start, end, None), str(label)))


def prodigy(record: Record, place: str, found: FoundMarks) -> None:
    if record.get("answer", "accept") != "accept":
        raise XaiError(f"The annotator chose “{record['answer']}”.")
    who = record.get("_annotator_id") or record.get("_session_id") or ""
    found.sheets.append(sheet := MarkSet(place, as_response(record["text"]), who))
    for span in record.get("spans") or []:
        with found.record(place, sheet):
            where = fitted(sheet.response, span["start"], span["end"], span.get("text"))
            sheet.spans.append(Labelled(where, span.get("label", "")))


def rubric_lens(record: Record, place: str, found: FoundMarks) -> None:
    response = as_response([Segment(*segment) for segment in record["response"]])
    saved = Annotation.model_validate(record["annotation"])
    sheet = MarkSet(place, response, record["expert"], record["id"], record.get("label"))
    sheet.score, sheet.comment, sheet.done = saved.score, saved.comment, saved.done
    sheet.item, sheet.dimension = record.get("item", ""), record.get("dimension", "")
    sheet.origin, sheet.practice = (
        origin_of(record.get("made_by", "")),
        bool(record.get("practice")),
    )
    sheet.rubric = Rubric.model_validate(record["rubric"]) if record.get("rubric") else None
    for span in (*saved.ranking, *(mark.span for mark in saved.marks)):
        fitted(response, span.start, span.end, None, span.segment)
    sheet.spans = [
        Labelled(mark.span, mark.way, mark.strength, mark.criterion) for mark in saved.marks
    ]
    sheet.ranks = {span: rank for rank, span in enumerate(saved.ranking)}
    found.sheets.append(sheet)
