"""Before the criteria scorer first scores a rubric, a few rated answers set its scale."""

from collections import defaultdict

import pandas as pd

from xai_core.base.shuffling import lot_of
from xai_core.data.evidence import Evidence
from xai_core.data.interview import ItemDimension, SavedScorer
from xai_core.projects.evaluating.sources import ScoreSource
from xai_core.projects.interview import StoredInterview
from xai_core.projects.items.items import Items
from xai_core.projects.scorers.records import StoredRecords
from xai_core.projects.scorers.scorers import Scorers
from xai_core.rubric.criteria import as_described, good_criteria_of
from xai_core.rubric.statements import plan_for
from xai_core.scorers.kinds import CRITERIA, kind_of
from xai_core.scorers.pool import ScorerPool
from xai_core.scorers.protocols import ReadsCriteria
from xai_core.scorers.scale_fit import scale_key
from xai_core.text.response import Response

# They are few, so that the fit can hardly flatter its agreement with the raters.
_MOST_CANDIDATES = 8
_FEWEST_CANDIDATES = 4
_ONE_IN = 5


def with_scale_set(scorer: SavedScorer, pool: ScorerPool) -> SavedScorer:
    """Criteria that it has any result on keep their scale, so no score ever changes."""
    settings = scorer.settings
    if kind_of(settings) != CRITERIA or settings.calibration or settings.is_superseded:
        return scorer
    # Another job may have set it since this scorer was read.
    scorers = Scorers(scorer.project_id)
    scorer = next((saved for saved in scorers.all() if saved.id == scorer.id), scorer)
    # The items are quick to read, and the whole interview is not.
    if not _unset_dimensions(scorer, Items(scorer.project_id).dimensions()):
        return scorer
    interview = StoredInterview(scorer.project_id).read()
    unset = _unset_dimensions(scorer, list(interview.dimensions))
    if not unset:
        return scorer
    evidence = ScoreSource(scorer).evidence(interview)
    rated = _rated_sample(evidence)
    fits = {}
    for key, dimensions in unset.items():
        rows = rated[rated.dimension_id.isin([dimension.id for dimension in dimensions])]
        if len(rows) < _FEWEST_CANDIDATES:
            continue
        model = pool.scorer(dimensions[0].rubric, scorer.settings_for(dimensions[0].name))
        if isinstance(model, ReadsCriteria):
            fits[key] = model.scale_fit(_with_ratings(scorer, rows))
    return scorers.add_scale_fits(scorer, fits) if fits else scorer


def _unset_dimensions(
    scorer: SavedScorer, dimensions: list[ItemDimension]
) -> dict[str, list[ItemDimension]]:
    """By their criteria. A count of elements is its own scale."""
    used = StoredRecords.of(scorer).rubrics_used()
    settled = set(scorer.settings.scale_fits)
    by_key = defaultdict(list)
    for dimension in filter(scorer.can_score, dimensions):
        assert dimension.rubric
        worded = dimension.rubric.dimension(dimension.name)
        by_key[scale_key(worded)].append(dimension)
        has_results = used.intersection(dimension.unchanged_for(scorer.settings))
        if has_results or plan_for(as_described(worded)).needed or not good_criteria_of(worded):
            settled.add(scale_key(worded))
    return {key: by_key[key] for key in by_key if key not in settled}


def _rated_sample(evidence: Evidence) -> pd.DataFrame:
    """The same candidates on every question."""
    rows = evidence.rows
    rated = rows[rows.human.notna() & (rows.response_id > 0)]
    candidates = sorted(set(rated.candidate), key=lambda name: lot_of(f"scale {name}"))
    count = min(_MOST_CANDIDATES, len(candidates) // _ONE_IN)
    return rated[rated.candidate.isin(candidates[:count])]


def _with_ratings(scorer: SavedScorer, rows: pd.DataFrame) -> list[tuple[Response, float]]:
    answers = StoredRecords.of(scorer).responses(rows.response_id.tolist())
    return [(answers[row.response_id].text, float(row.human)) for row in rows.itertuples()]
