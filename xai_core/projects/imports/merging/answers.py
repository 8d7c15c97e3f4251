"""Adding an intake's answers. A new text is a new version, and the earlier one is kept."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Row, select, update

from xai_core.base import limits
from xai_core.base.names import counted
from xai_core.data.intake import Who
from xai_core.projects.imports.merging.merge import Merge
from xai_core.projects.imports.merging.ratings import retire_ratings
from xai_core.store.tables import DimensionRow, ItemRow, RatingRow, ResponseRow
from xai_core.text.corrections import is_small_correction
from xai_core.text.response import Response, fingerprint

# A candidate's row id, and an item's.
Place = tuple[int, int]
# From this many other answers on, and half of those known, the ids may be other people's.
_SUSPECT_CHANGES = 3


def merge_answers(merge: Merge, candidate_ids: Mapping[Who, int]) -> None:
    if not merge.intake.answers:
        return
    saved = _current_responses(merge)
    new_rows = []
    updates = []
    new_texts: dict[Place, Response] = {}
    for who, item, text, label in merge.intake.answers:
        candidate_id = candidate_ids[who]
        item_id = merge.items[item].id
        earlier = saved.get((candidate_id, item_id))
        cells: dict[str, Any] = {"candidate_id": candidate_id, "item_id": item_id, "text": text}
        if earlier is None:
            merge.counts["added"] += 1
            new_rows.append(cells | {"version": 1, "label": label})
        elif earlier.text == text:
            merge.counts["unchanged"] += 1
            if label and label != earlier.label:
                updates.append({"id": earlier.id, "label": label})
        else:
            merge.counts["changed"] += 1
            new_texts[candidate_id, item_id] = text
            new_rows.append(
                cells | {"version": earlier.version + 1, "label": label or earlier.label}
            )
            updates.append({"id": earlier.id, "current": False})
    total = len(saved) + merge.counts["added"]
    limits.refuse_above(limits.RESPONSES, total, "responses in a project", "Start another.")
    if updates:
        merge.session.execute(update(ResponseRow), updates)
    merge.insert(ResponseRow, new_rows)
    if new_texts:
        _part_from_ratings(merge, saved, new_texts)


def _current_responses(merge: Merge) -> dict[Place, Row[Any]]:
    row = ResponseRow
    query = select(row.candidate_id, row.item_id, row.id, row.version, row.text, row.label)
    query = query.join(ItemRow).where(ItemRow.project_id == merge.project_id, row.current)
    return {(saved.candidate_id, saved.item_id): saved for saved in merge.session.execute(query)}


def _part_from_ratings(
    merge: Merge, saved: Mapping[Place, Row[Any]], new_texts: Mapping[Place, Response]
) -> None:
    """A rating goes on counting only where the new text is a small correction of the one that
    was rated. That may be several versions back, so that small steps cannot add up.
    """
    given_before = {(item_id, fingerprint(row.text)) for (_, item_id), row in saved.items()}

    def is_corrected(place: Place, earlier: Response) -> bool:
        new_print = fingerprint(new_texts[place])
        # Rows that slipped give one candidate another's answer, however alike the two are.
        is_someone_elses = (place[1], new_print) in given_before and new_print not in (
            fingerprint(earlier),
            fingerprint(saved[place].text),
        )
        return not is_someone_elses and is_small_correction(earlier, new_texts[place])

    versions = _versions_at(merge, new_texts)
    corrected_versions = {
        response_id
        for place, texts in versions.items()
        for response_id, text in texts.items()
        if is_corrected(place, text)
    }
    ratings = (
        select(RatingRow.id, RatingRow.candidate_id, DimensionRow.item_id, RatingRow.response_id)
        .join(DimensionRow)
        .where(DimensionRow.item_id.in_({item_id for _, item_id in new_texts}))
    )
    retired = []
    for rating_id, candidate_id, item_id, response_id in merge.session.execute(ratings):
        texts = versions.get((candidate_id, item_id))
        # A rating that came before any answer is of the first one.
        if texts and (response_id or min(texts)) not in corrected_versions:
            retired.append(rating_id)
    retire_ratings(merge, retired)
    merge.counts["ratings_retired"] = len(retired)

    other_answers = sum(saved[place].id not in corrected_versions for place in new_texts)
    _note_changes(merge, len(new_texts) - other_answers, other_answers)


def _versions_at(merge: Merge, places: Mapping[Place, object]) -> dict[Place, dict[int, Response]]:
    """The texts that are no longer current, by their row id."""
    row = ResponseRow
    query = select(row.candidate_id, row.item_id, row.id, row.text)
    query = query.where(~row.current, row.item_id.in_({item_id for _, item_id in places}))
    versions: dict[Place, dict[int, Response]] = defaultdict(dict)
    for candidate_id, item_id, response_id, text in merge.session.execute(query):
        if (candidate_id, item_id) in places:
            versions[candidate_id, item_id][response_id] = text
    return versions


def _note_changes(merge: Merge, corrections: int, other_answers: int) -> None:
    if corrections:
        merge.notes.append(
            f"This import slightly corrects {counted(corrections, 'answer')}. A corrected answer "
            "keeps its ratings, and is scored again."
        )
    if other_answers:
        merge.notes.append(
            f"This import replaces {counted(other_answers, 'answer')} with different text. "
            "Earlier ratings and marks are kept with the earlier answer, and no longer count."
        )
    if other_answers >= max(_SUSPECT_CHANGES, merge.counts["unchanged"] + corrections):
        merge.notes.append(
            f"{other_answers:,} answers differ from those already stored under the same ids. If "
            "these are other people, give them ids of their own, or import them into another "
            "project."
        )
