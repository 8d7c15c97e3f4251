"""A project's responses: reading them, and deleting them with all that derives from them."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from xai_core.base.errors import XaiError
from xai_core.data.interview import SavedResponse
from xai_core.projects.items.whole_interview import refresh_whole_interviews, whole_interview_id
from xai_core.projects.part import ProjectPart
from xai_core.projects.scorers.trained_models import removing_unused_models
from xai_core.scorers.disk_cache import DiskCache
from xai_core.store.database import erase_traces, existing, reading
from xai_core.store.tables import (
    CandidateRow,
    DimensionRow,
    EarlierRatingRow,
    FinalScoreRow,
    ItemRow,
    PinRow,
    RatingRow,
    ResponseRow,
    SampledRow,
    ScorerRow,
    UnansweredRow,
)
from xai_core.text.response import as_response, fingerprint


class Responses(ProjectPart):
    """The candidates' answers in a project."""

    def all(self) -> list[SavedResponse]:
        with reading() as session:
            return responses_in(session, current_in(self.project_id))

    def with_ids(self, ids: Sequence[int]) -> list[SavedResponse]:
        with reading() as session:
            return responses_in(session, ResponseRow.id.in_(ids))

    def with_id(self, response_id: int) -> SavedResponse:
        responses = self.with_ids([response_id])
        if not responses:
            raise XaiError("That response no longer exists. It may have been deleted.")
        return responses[0]

    def delete(self, response_id: int) -> None:
        """Every version of it, with its ratings, marks, results and paid replies, and all that
        imports replaced of it. Its question stays asked. A candidate's id and groups go with their
        last response.
        """
        with removing_unused_models(), self.changing() as session:
            row = existing(session, ResponseRow, response_id)
            candidate_id = row.candidate_id
            item_id = row.item_id
            whole_id = whole_interview_id(session, self.project_id)
            if item_id == whole_id:
                raise XaiError(
                    "A whole interview is put together from the candidate's answers. Delete "
                    "those instead."
                )
            place = {"candidate_id": candidate_id, "item_id": item_id}
            first_version = select(ResponseRow.import_id).filter_by(**place)
            brought_by = session.scalar(first_version.order_by(ResponseRow.version).limit(1))

            self.erase_copies(
                session,
                ResponseRow.candidate_id == candidate_id,
                ItemRow.id.in_([item_id, whole_id]),
            )
            whole = delete(ResponseRow).filter_by(candidate_id=candidate_id, item_id=whole_id)
            session.execute(whole)
            session.execute(delete(ResponseRow).filter_by(**place))
            dimensions = select(DimensionRow.id).filter_by(item_id=item_id)
            for table in (RatingRow, EarlierRatingRow, FinalScoreRow, PinRow, SampledRow):
                theirs = delete(table).filter_by(candidate_id=candidate_id)
                session.execute(theirs.where(table.dimension_id.in_(dimensions)))

            if not _has_answers_or_ratings(session, candidate_id):
                session.execute(delete(CandidateRow).filter_by(id=candidate_id))
            elif not session.scalar(select(UnansweredRow.id).filter_by(**place)):
                session.add(UnansweredRow(**place, import_id=brought_by))
            refresh_whole_interviews(session, self.project_id)
        erase_traces(self.project_id)

    def erase_copies(self, session: Session, *which: ColumnElement[bool]) -> None:
        """What holds these responses' text, and does not go with their rows."""
        texts = [response.text for response in responses_in(session, *which)]
        DiskCache().erase(texts)
        prints = set(map(fingerprint, texts))
        # A scorer that is shown the response as an example holds its text, as do its results.
        for scorer in session.scalars(select(ScorerRow).filter_by(project_id=self.project_id)):
            if any(
                fingerprint(as_response(text)) in prints for text, _ in scorer.settings.examples
            ):
                session.delete(scorer)


def responses_in(session: Session, *which: ColumnElement[bool]) -> list[SavedResponse]:
    row = ResponseRow
    query = select(
        row.id, CandidateRow.key, ItemRow.name, row.version, row.current, row.text, row.label
    )
    query = query.select_from(row).join(CandidateRow).join(ItemRow)
    rows = session.execute(query.where(*which).order_by(row.id))
    return [SavedResponse(*cells) for cells in rows]


def current_in(project_id: int) -> ColumnElement[bool]:
    return (ItemRow.project_id == project_id) & ResponseRow.current


def unanswered_in(session: Session, project_id: int) -> set[tuple[str, str]]:
    """Each candidate's id with an item that they were asked, and have no answer to."""
    answer = select(ResponseRow.id).where(
        ResponseRow.candidate_id == UnansweredRow.candidate_id,
        ResponseRow.item_id == UnansweredRow.item_id,
        ResponseRow.current,
    )
    query = (
        select(CandidateRow.key, ItemRow.name)
        .select_from(UnansweredRow)
        .join(CandidateRow)
        .join(ItemRow)
        .where(ItemRow.project_id == project_id, ~answer.exists())
    )
    return {(candidate, item) for candidate, item in session.execute(query)}


def _has_answers_or_ratings(session: Session, candidate_id: int) -> bool:
    return any(
        session.scalar(select(table.id).filter_by(candidate_id=candidate_id).limit(1))
        for table in (ResponseRow, RatingRow)
    )
