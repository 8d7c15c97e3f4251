"""The sample that a project's experts mark, and dealing it into their queues."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from sqlalchemy import delete, select

from xai_core.base.errors import XaiError
from xai_core.data.cohort import Interview
from xai_core.data.evidence import Evidence, evidence_from
from xai_core.data.findings import Place
from xai_core.data.interview import ItemDimension
from xai_core.data.marking_progress import MarkingProgress
from xai_core.data.marking_sample import SampleDesign, SampledResponse
from xai_core.data.marks import Assignment, Expert
from xai_core.projects.evaluating.sources import ScoreSource
from xai_core.projects.experts.marks import ExpertMarks, QueueEntry, queue_in
from xai_core.projects.experts.roster import Experts
from xai_core.projects.items.items import Items
from xai_core.projects.part import ProjectPart
from xai_core.projects.scorers.records import StoredRecords
from xai_core.projects.scorers.scorers import Scorers
from xai_core.store.database import existing, reading, writing
from xai_core.store.tables import (
    AssignmentRow,
    CandidateRow,
    DimensionRow,
    ExpertRow,
    ProjectRow,
    ResponseRow,
    SampledRow,
)

INSTRUCTIONS = (
    "Read the rubric. In each answer, mark the words that raise or lower the "
    "score that you would give. Mark only what matters."
)
_PRACTICE_IN_SAMPLE = (
    "One answer cannot be both for practice and in the sample, as practice does not count. "
    "Choose another answer to practise on."
)


class ExpertStudy(ProjectPart):
    """The design of a project's expert study: its sample, instructions and practice item."""

    def sample(self) -> list[SampledResponse]:
        """Of current responses on live dimensions."""
        answers = (ResponseRow.candidate_id == CandidateRow.id) & (
            ResponseRow.item_id == DimensionRow.item_id
        )
        query = (
            select(ResponseRow.id, SampledRow.dimension_id, SampledRow.seat)
            .select_from(SampledRow)
            .join(CandidateRow)
            .join(DimensionRow, DimensionRow.id == SampledRow.dimension_id)
            .join(ResponseRow, answers & ResponseRow.current)
            .where(CandidateRow.project_id == self.project_id, DimensionRow.state == "live")
        )
        with reading() as session:
            return [
                SampledResponse(*cells) for cells in session.execute(query.order_by(SampledRow.id))
            ]

    def design(self) -> SampleDesign:
        """A sample that was saved without its choices is given as named responses."""
        with reading() as session:
            design = existing(session, ProjectRow, self.project_id).sample_design
        if design:
            return design
        sample = self.sample()
        sampled_ids = {sampled.dimension_id for sampled in sample}
        live = Items(self.project_id).dimensions()
        names = [dimension.name for dimension in live if dimension.id in sampled_ids]
        has_choice = len(live) > len({dimension.item for dimension in live})
        shares = max((sampled.seat for sampled in sample), default=0)
        invited = sum(expert.seat > 0 for expert in Experts(self.project_id).all())
        return SampleDesign(
            dimension=names[0] if names and has_choice else None, experts=shares or invited or 1
        )

    def set_sample(
        self, sample: Sequence[SampledResponse], design: SampleDesign | None = None
    ) -> None:
        """In place of the last. What an expert has begun stays in their queue."""
        model = self.model_answer()
        if model and model.place in {sampled.place for sampled in sample}:
            raise XaiError(_PRACTICE_IN_SAMPLE)
        people = select(CandidateRow.id).filter_by(project_id=self.project_id)
        seated = select(ExpertRow).filter_by(project_id=self.project_id).where(ExpertRow.seat > 0)
        with writing() as session:
            existing(session, ProjectRow, self.project_id).sample_design = design
            session.execute(delete(SampledRow).where(SampledRow.candidate_id.in_(people)))
            for response_id, dimension_id, seat in sample:
                candidate = existing(session, ResponseRow, response_id).candidate_id
                session.add(
                    SampledRow(candidate_id=candidate, dimension_id=dimension_id, seat=seat)
                )
            shares = max(1, max((sampled.seat for sampled in sample), default=0))
            _reseat(session.scalars(seated.order_by(ExpertRow.id)).all(), shares)
        self.deal()

    def invite(self, name: str) -> Expert:
        """Gives them the share of the sample that needs someone most, unless they have one."""
        experts = Experts(self.project_id)
        expert = experts.with_link_named(name) or experts.add(name)
        if expert.left_out:
            raise XaiError(
                f"“{expert.name}” is left out of the figures. Press “Count them again” under "
                "Manage experts, or give another name."
            )
        seat = expert.seat or self.progress().neediest_seat()
        with writing() as session:
            existing(session, ExpertRow, expert.id).seat = seat
        self.deal()
        return expert._replace(seat=seat)

    def progress(self) -> MarkingProgress:
        return MarkingProgress(
            self.sample(),
            Experts(self.project_id).all(),
            ExpertMarks(self.project_id).assignments(),
        )

    def model_answer(self) -> Assignment | None:
        """The owner's marks on the practice item."""
        assignments = ExpertMarks(self.project_id).assignments()
        answers = (each for each in assignments if each.expert.origin == "practice" and each.counts)
        return max(answers, key=lambda answer: answer.id, default=None)

    def deal(self) -> None:
        """Updates the queues with the sample, corrected answers and the practice item."""
        live = {dimension.id: dimension for dimension in Items(self.project_id).dimensions()}
        model = self.model_answer()
        practice = [model.place] if model and model.is_done else []
        progress = self.progress()
        marks = ExpertMarks(self.project_id)

        def work_on(places: Iterable[Place]) -> list[QueueEntry]:
            return [(place.response_id, live[place.dimension_id], None) for place in places]

        for expert in progress.experts:
            if expert.seat:
                share = progress.share_of(expert)
                _drop_untouched(expert, practice, share)
                marks.assign(expert.id, work_on(practice), practice=True)
                marks.assign(expert.id, work_on(share))

    def choose_practice(self, response_id: int, dimension_id: int) -> None:
        """In place of the last, with its model answer and any practice on it that is not begun."""
        if Place(dimension_id, response_id) in {sampled.place for sampled in self.sample()}:
            raise XaiError(_PRACTICE_IN_SAMPLE)
        owner = Experts(self.project_id).owner("practice")
        with writing() as session:
            session.execute(delete(AssignmentRow).filter_by(expert_id=owner.id))
            session.add(
                AssignmentRow(
                    expert_id=owner.id, response_id=response_id, dimension_id=dimension_id
                )
            )
        self.deal()

    def start_settling(self, response_id: int, dimension: ItemDimension) -> None:
        """From what most of the experts marked. Settling that has begun stays as it is."""
        owner = Experts(self.project_id).owner("settled")
        marks = ExpertMarks(self.project_id)
        marked = marks.on([dimension]).responses.get(response_id)
        if marked is None:
            raise XaiError("This answer no longer has finished marks. Reload the page.")
        begun = {task.place for task in marks.assignments() if task.expert.id == owner.id}
        if Place(dimension.id, response_id) not in begun:
            marks.assign(owner.id, [(response_id, dimension, marked.majority())])

    def on_offer(self, interview: Interview, item: str | None, dimension: str | None) -> Evidence:
        """What can be sampled, with the scores of the scorer that was last at work, if any."""
        chosen = interview.choose(item, dimension)
        for source in Scorers(self.project_id).sources().values():
            with suppress(XaiError):
                evidence = ScoreSource(source).evidence(interview, item, dimension)
                if len(evidence.dimensions) == len(chosen):
                    return evidence
        return evidence_from(interview, "", chosen, StoredRecords(self.project_id))

    def instructions(self) -> str:
        with reading() as session:
            return existing(session, ProjectRow, self.project_id).instructions

    def set_instructions(self, instructions: str, *, replacing: str) -> None:
        """`replacing` is what the writer last saw."""
        with writing() as session:
            project = existing(session, ProjectRow, self.project_id)
            if project.instructions not in (replacing, instructions):
                raise XaiError(
                    "The instructions were changed elsewhere since this page showed them, so yours "
                    f"are not saved. They now read: “{project.instructions}” Save again to "
                    "replace them."
                )
            project.instructions = instructions


def _reseat(experts: Sequence[ExpertRow], shares: int) -> None:
    """Each keeps their share if they can. Those who can still mark are spread out first."""
    holders = dict.fromkeys(range(1, shares + 1), 0)
    for expert in sorted(experts, key=lambda row: row.link_hash is None or row.left_out):
        fewest = min(holders, key=holders.__getitem__)
        if holders.get(expert.seat) != holders[fewest]:
            expert.seat = fewest
        holders[expert.seat] += 1


def _drop_untouched(expert: Expert, practice: Collection[Place], share: Collection[Place]) -> None:
    """Takes out of their queue what is no longer theirs."""
    with writing() as session:
        for row in queue_in(session, expert.id):
            theirs = practice if row.practice else share
            is_untouched = row.annotation is None and not row.referred
            if is_untouched and Place(row.dimension_id, row.response_id) not in theirs:
                row.dropped = True
