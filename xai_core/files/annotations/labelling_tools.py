"""Exports of Label Studio, doccano and Prodigy, and our own JSONL."""

from typing import Any

from xai_core.base.errors import XaiError
from xai_core.data.annotation import Annotation
from xai_core.files.annotations.found import FoundMarks, Labelled, MarkSet, fitted
from xai_core.text.response import Segment, as_response

Record = dict[str, Any]


def label_studio(task: Record, place: str, found: FoundMarks) -> None:
    for work in task.get("annotations") or task.get("completions") or [None]:
        if not work or work.get("was_cancelled"):
            with found.record(place):
                raise XaiError("It was skipped, or not yet annotated.")
            continue
        who = work.get("completed_by") or ""
        who = who.get("email") or who["id"] if isinstance(who, dict) else who
        regions = [result for result in work["result"] if "start" in result.get("value", {})]
        texts = {name: text for name, text in task["data"].items() if isinstance(text, str)}
        named = [name for name in [r["to_name"] for r in regions] + ["text"] if name in texts]
        text = texts[named[0]] if named else max(texts.values(), key=len)
        sheet = MarkSet(place, as_response(text), str(who), str(task.get("id", "")))
        found.sheets.append(sheet)
        for value in (region["value"] for region in regions):
            with found.record(place, sheet):
                quoted = value.get("text") if isinstance(value.get("text"), str) else None
                # It writes a line break inside a span as a backslash and an n.
                quoted = quoted and (quoted if quoted in text else quoted.replace("\\n", "\n"))
                span = fitted(sheet.response, value["start"], value["end"], quoted)
                sheet.spans += [Labelled(span, label) for label in value.get("labels") or [""]]


def doccano(record: Record, place: str, found: FoundMarks) -> None:
    sheet = MarkSet(place, as_response(record.get("text") or record["data"]))
    sheet.key = str(record.get("id", ""))
    listed = next(record[name] for name in ("entities", "label", "labels") if name in record)
    found.sheets.append(sheet)
    for entity in listed:
        with found.record(place, sheet):
            if isinstance(entity, dict):
                entity = [entity[name] for name in ("start_offset", "end_offset", "label")]
            start, end, label = entity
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
    for span in (*saved.ranking, *(mark.span for mark in saved.marks)):
        fitted(response, span.start, span.end, None, span.segment)
    sheet.spans = [Labelled(mark.span, mark.way, mark.strength) for mark in saved.marks]
    sheet.ranks = {span: rank for rank, span in enumerate(saved.ranking)}
    found.sheets.append(sheet)
