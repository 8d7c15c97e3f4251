"""Explanations that a link reopens, and keeping one that was made from pasted text."""

from typing import NamedTuple

from sqlalchemy import select

from xai_core.attribution.explanation import Explanation
from xai_core.base.errors import XaiError
from xai_core.base.names import unused_name
from xai_core.data.intake import Answer, Intake
from xai_core.data.interview import ItemDimension, RubricVersion, SavedResponse, SavedScorer
from xai_core.data.results import Spec, done_with
from xai_core.projects import importing, items, responses, results, scorers
from xai_core.rubric import Rubric
from xai_core.scorers.settings import ScorerSettings
from xai_core.store.database import existing, reading
from xai_core.store.tables import DimensionRow, ResultRow, ScorerRow
from xai_core.text.response import Response

PASTED = "Pasted texts"


class Reopened(NamedTuple):
    explanation: Explanation
    response: SavedResponse
    rubric: RubricVersion | None
    scorer: SavedScorer
    # False once the response or the wording of its dimension has changed.
    is_current: bool
    spec: Spec
    dimension_id: int
    id: int


class Match(NamedTuple):
    """What a project already has of a pasted response, rubric and scorer."""

    dimension: ItemDimension | None
    response: SavedResponse | None
    scorer: SavedScorer | None


def match(
    project_id: int, text: Response, rubric: Rubric | None, settings: ScorerSettings
) -> Match:
    alike = {
        d.item: d
        for d in items.dimensions_of(project_id)
        if items.reads_alike(d.rubric, rubric)
        and (rubric is None or d.name == rubric.dimension(settings.dimension).name)
    }
    same = (r for r in responses.responses_of(project_id) if r.item in alike and r.text == text)
    response = next(same, None) if alike else None
    dimension = alike[response.item] if response else next(iter(alike.values()), None)
    name = rubric.dimension(settings.dimension).name if rubric else ""
    wanted = settings.model_copy(update={"dimension": name})
    fitting = (
        scorer
        for scorer in scorers.scorers_of(project_id)[::-1]
        if scorer.covers(name) and scorer.settings_for(name).scores_like(wanted)
    )
    return Match(dimension, response, next(fitting, None))


def save_explanation(
    project_id: int,
    explanation: Explanation,
    rubric: Rubric | None,
    settings: ScorerSettings,
    spec: Spec,
) -> int:
    """Keeps a pasted response with its rubric and scorer, and returns the result's id."""
    asked = (project_id, explanation.response, rubric, settings)
    dimension, response, scorer = match(*asked)
    if not (dimension and response):
        _add_pasted(project_id, explanation.response, rubric)
        dimension, response, scorer = match(*asked)
    assert dimension and response
    if not (rubric and len(rubric.dimensions) > 1):
        settings = settings.model_copy(update={"dimension": None})
    scorer = scorer or scorers.keep_scorer(project_id, settings)
    saved = results.result_for(scorer.id, spec, dimension, response.id)
    # Replacing an earlier one would break its link.
    if saved is None or saved.error or saved.stale:
        done = done_with(response.id, explanation.score, explanation, explanation.served)
        results.save_results(scorer.id, spec, dimension, [done])
        saved = results.result_for(scorer.id, spec, dimension, response.id)
    assert saved
    return saved.id


def _add_pasted(project_id: int, text: Response, rubric: Rubric | None) -> None:
    """Under an item of weight 0, since a pasted text is no candidate's answer to a real one."""
    known, rows = items.items_of(project_id), responses.responses_of(project_id)
    alike = (
        i.name for i in known if i.name.startswith(PASTED) and items.reads_alike(i.rubric, rubric)
    )
    item = next(alike, None) or unused_name(PASTED, {i.name for i in known})
    key = unused_name(f"Pasted {len(rows) + 1}", {row.candidate for row in rows})
    intake = Intake([Answer(key, item, text)], groups={key: {}})
    with items.changing(project_id) as session:
        items.item_rows(session, project_id, [item], shares_rubric=False)[item].weight = 0
        importing.merge(session, project_id, intake, {item: rubric} if rubric else None)


def saved_explanations(response_id: int) -> dict[int, str]:
    """What to call each, by its id, whichever rubric it was made under."""
    query = (
        select(ResultRow.id, ResultRow.spec, ScorerRow.name, DimensionRow.name)
        .select_from(ResultRow)
        .filter_by(response_id=response_id, error=None)
        .join(ScorerRow)
        .join(DimensionRow)
    )
    with reading() as session:
        return {
            result_id: f"{scorer}, {dimension}: {spec.title}"
            for result_id, spec, scorer, dimension in session.execute(query)
            if spec.kind == "explanation"
        }


def reopen(result_id: int) -> Reopened:
    with reading() as session:
        result = existing(session, ResultRow, result_id)
        if result.spec.kind != "explanation" or result.body is None:
            raise XaiError("This link does not lead to a saved explanation.")
        scorer = scorers.scorer_in(session, result.scorer_id)
    response = responses.response_by_id(result.response_id)
    item = next(item for item in items.items_of(scorer.project_id) if item.name == response.item)
    rubric = next((version for version in item.rubrics if version.id == result.rubric_id), None)
    worded = (
        d.unchanged_for(scorer.settings) for d in item.dimensions if d.id == result.dimension_id
    )
    is_current = response.current and result.rubric_id in next(worded, ())
    explanation = Explanation.from_json(result.body)
    place = (result.spec, result.dimension_id, result_id)
    return Reopened(explanation, response, rubric, scorer, is_current, *place)
