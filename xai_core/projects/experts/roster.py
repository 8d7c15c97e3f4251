"""Adding, renaming, merging, leaving out and removing experts, and making their links."""

import secrets
from collections.abc import Iterable, Sequence

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from xai_core.base.errors import XaiError
from xai_core.base.names import counted, folded, unused_name
from xai_core.data.marks import OWNERS, Expert, Origin
from xai_core.projects.experts.links import link_hash
from xai_core.projects.experts.marks import as_expert, forget_test_of_marks, queue_in
from xai_core.projects.part import ProjectPart
from xai_core.store.database import empty_log, existing, reading, writing
from xai_core.store.tables import AssignmentRow, ExpertRow, new_stamp


class Experts(ProjectPart):
    """The people and models whose marks a project holds, and their links."""

    def all(self) -> list[Expert]:
        with reading() as session:
            rows = session.scalars(select(ExpertRow).filter_by(project_id=self.project_id))
            return sorted(map(as_expert, rows))

    def add(
        self, name: str, origin: Origin = "link", batch: str = "", identities: Sequence[str] = ()
    ) -> Expert:
        name = name.strip()
        if not name:
            raise XaiError("Give the expert a name or a code.")
        with writing() as session:
            if session.scalar(select(ExpertRow).filter_by(project_id=self.project_id, name=name)):
                raise XaiError(f"This project already has “{name}”. Choose another name.")
            row = ExpertRow(project_id=self.project_id, name=name, origin=origin, batch=batch)
            row.identities = list(identities) or [new_stamp()]
            session.add(row)
        return as_expert(row)

    def with_link_named(self, name: str) -> Expert | None:
        """The person of that name who has, or has had, a link."""
        invited = (expert for expert in self.all() if expert.origin == "link")
        return next((expert for expert in invited if folded(expert.name) == folded(name)), None)

    def remember(self, expert_id: int, identities: Iterable[str], name: str) -> None:
        """What a file knew them by, so that it is theirs the next time too."""
        with writing() as session:
            _remember(existing(session, ExpertRow, expert_id), identities, [name])

    def owner(self, origin: Origin) -> Expert:
        """The name under which the owner's own marks of this kind are kept."""
        everyone = self.all()
        for expert in everyone:
            if expert.origin == origin:
                return expert
        return self.add(unused_name(OWNERS[origin], {expert.name for expert in everyone}), origin)

    def issue_link(self, expert_id: int) -> str:
        """A new secret for this expert's link. The one before it stops working."""
        token = secrets.token_urlsafe(24)
        with writing() as session:
            existing(session, ExpertRow, expert_id).link_hash = link_hash(token)
        return token

    def revoke_link(self, expert_id: int) -> None:
        with writing() as session:
            existing(session, ExpertRow, expert_id).link_hash = None

    def rename(self, expert_id: int, name: str) -> None:
        with self.changing() as session:
            others = (
                select(ExpertRow.name)
                .filter_by(project_id=self.project_id)
                .where(ExpertRow.id != expert_id)
            )
            if not name.strip() or folded(name) in map(folded, session.scalars(others)):
                raise XaiError(
                    "Give a name that no other expert has. If they are one person, merge them."
                )
            expert = existing(session, ExpertRow, expert_id)
            former_name = expert.name
            expert.name = name.strip()
            _remember(expert, [], [former_name])

    def rename_import(self, batch: str, name: str) -> None:
        """Under another import's name, the two become one."""
        if not name.strip():
            raise XaiError("Give the import a name.")
        with self.changing() as session:
            brought = update(ExpertRow).filter_by(project_id=self.project_id, batch=batch)
            session.execute(brought.values(batch=name.strip()))

    def leave_out(self, expert_ids: Sequence[int], *, left_out: bool) -> None:
        with self.changing() as session:
            for expert_id in expert_ids:
                existing(session, ExpertRow, expert_id).left_out = left_out
                _forget_tests(session, expert_id)

    def remove(self, expert_ids: Sequence[int]) -> None:
        """With their marks and links."""
        with self.changing() as session:
            for expert_id in expert_ids:
                _forget_tests(session, expert_id)
            session.execute(
                delete(ExpertRow)
                .filter_by(project_id=self.project_id)
                .where(ExpertRow.id.in_(expert_ids))
            )
        empty_log()

    def merge(self, gone_id: int, kept_id: int) -> None:
        """The first one's marks become the second's. No mark is lost, so it refuses where both
        marked one response differently.
        """
        with self.changing() as session:
            gone = existing(session, ExpertRow, gone_id)
            kept = existing(session, ExpertRow, kept_id)
            if gone is kept or (gone.origin == "model") != (kept.origin == "model"):
                raise XaiError(
                    "Choose two people, or two models. A model's marks cannot be merged with a "
                    "person's."
                )
            queue = {(row.response_id, row.dimension_id): row for row in queue_in(session, kept_id)}
            pairs = [
                (row, queue.get((row.response_id, row.dimension_id)))
                for row in queue_in(session, gone_id)
            ]
            if clashes := sum(_are_marked_differently(row, other) for row, other in pairs):
                raise XaiError(
                    f"“{gone.name}” and “{kept.name}” marked {counted(clashes, 'response')} "
                    "differently. Leave one of them out instead."
                )
            _forget_tests(session, gone_id)
            for row, other in pairs:
                if other is None:
                    row.expert_id = kept_id
                else:
                    _absorb(row, other)
            _remember(kept, gone.identities, [gone.name, *gone.former_names])
            if kept.link_hash is None and gone.origin == "link":
                kept.origin = "link"
                kept.link_hash = gone.link_hash
                kept.seat = gone.seat
            session.flush()
            session.delete(gone)


def _remember(expert: ExpertRow, identities: Iterable[str], names: Iterable[str]) -> None:
    expert.identities = list(dict.fromkeys([*expert.identities, *identities]))
    every_name = dict.fromkeys([*expert.former_names, *names])
    expert.former_names = [name for name in every_name if name != expert.name]


def _absorb(gone: AssignmentRow, kept: AssignmentRow) -> None:
    """Two tasks on one response, which are not marked differently."""
    if kept.annotation is None and gone.annotation is not None:
        kept.annotation = gone.annotation
        kept.rubric_id = gone.rubric_id
        kept.practice = gone.practice
    kept.referred = kept.referred or gone.referred
    kept.dropped = kept.dropped and gone.dropped


def _are_marked_differently(row: AssignmentRow, other: AssignmentRow | None) -> bool:
    if other is None or row.annotation is None or other.annotation is None:
        return False
    return not row.annotation.is_same_as(other.annotation)


def _forget_tests(session: Session, expert_id: int) -> None:
    for row in queue_in(session, expert_id):
        forget_test_of_marks(session, row)
