"""The parts of a report that say what was run on what, and how to run it again."""

from collections.abc import Iterator, Sequence
from typing import Any

from markupsafe import Markup

from xai_core.base.names import listed, model_title
from xai_core.base.version import VERSION
from xai_core.data.evidence import Evidence
from xai_core.data.interview import Item
from xai_core.scorers.base import ScorerInfo
from xai_core.scorers.trained import record_of
from xai_core.views.answer.explanation_page import dimension_html
from xai_core.views.drawing.blocks import Block, Heading, Paragraph, Prose

LIMITS: tuple[Block, ...] = (
    Paragraph(
        "Every figure is about this judge, on these answers and this rubric. It may not hold for "
        "other candidates, questions or versions of the model."
    ),
    Paragraph(
        "A margin of error is a 95% interval, and shows sampling error only. It does not cover a "
        "sample that is unlike the real candidates."
    ),
    Paragraph(
        "A flag calls for a closer look. This report does not say that a judge is valid, fair "
        "or lawful."
    ),
    Paragraph(
        "Heatmaps come from removing words, which makes texts that no candidate would write."
    ),
    Paragraph(
        "A review tries English topics and edits. An influence that it does not try is not seen."
    ),
)


def _verbatim(text: str, evidence: Evidence) -> Prose:
    """A scorer's example answers may be candidates'."""
    has_examples = bool(evidence.scorer and evidence.scorer.settings.examples)
    return Prose(Markup("<pre>{}</pre>").format(text), personal=has_examples)


def scorer_blocks(evidence: Evidence, infos: Sequence[ScorerInfo]) -> Iterator[Block]:
    if not evidence.scorer:
        yield Paragraph(
            f"The scores in “{evidence.name}” were made elsewhere, by an unknown prompt."
        )
    elif not infos:
        yield Paragraph(f"“{evidence.name}” has scored nothing yet.")
    if versions := evidence.tally.versions:
        yield Paragraph(f"The server answered as {listed(versions)}.", "note")
    for prompts in dict.fromkeys(info.prompts for info in infos):
        for info in (info for info in infos if info.prompts == prompts):
            facts = [info.title, info.kind, info.dimension, info.revision, info.precision]
            yield Paragraph(" · ".join(filter(None, facts)))
        yield from (_verbatim(prompt, evidence) for prompt in prompts)


def rubric_blocks(evidence: Evidence) -> Iterator[Block]:
    covered = {dimension.item for dimension in evidence.dimensions}
    sharing: dict[str, list[Item]] = {}
    for item in evidence.interview.items:
        if item.rubric and item.name in covered:
            sharing.setdefault(item.rubric.model_dump_json(), []).append(item)
    for items in sharing.values():
        rubric = items[0].rubrics[-1].rubric
        versions = "; ".join(f"{item.name}, version {len(item.rubrics)}" for item in items)
        yield Heading(f"Rubric for {versions}")
        yield Paragraph(rubric.question, "note")
        yield from (Prose(dimension_html(dimension)) for dimension in rubric.dimensions)
    if not sharing:
        yield Paragraph("These questions have no rubric here.")


def reproduction_blocks(evidence: Evidence) -> Iterator[Block]:
    yield Paragraph(
        f"Rubric Lens {VERSION}. Import this project's file to get every answer, rubric and "
        "result. Intervals of means are Student's. Those of correlations and kappas use 1,000 "
        "resamples of candidates, with seed 0."
    )
    if not (scorer := evidence.scorer):
        return
    left_out: Any = {"trained_on": True, "calibration": {"held_out"}}
    settings = scorer.settings.model_copy(update={"model": model_title(scorer.settings.model)})
    yield _verbatim(
        settings.model_dump_json(indent=2, exclude_none=True, exclude=left_out), evidence
    )
    if record := record_of(scorer.settings.model):
        record = record.model_copy(update={"base_model": model_title(record.base_model)})
        shown = record.model_dump_json(indent=2, exclude={"trained_on", "rubric", "probe"})
        yield _verbatim(shown, evidence)
