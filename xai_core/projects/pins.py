"""A project's pinned cases."""

import math

from sqlalchemy import delete, select

from xai_core.base.errors import XaiError
from xai_core.data.interview import ItemDimension
from xai_core.data.pins import Expectation, Pin
from xai_core.projects.part import ProjectPart
from xai_core.projects.responses import Responses
from xai_core.store.database import existing, reading
from xai_core.store.tables import CandidateRow, DimensionRow, PinRow, ResponseRow
from xai_core.text.edits import edit_named


class Pins(ProjectPart):
    """The cases that every version of a scorer must pass."""

    def all(self) -> list[Pin]:
        answers = (ResponseRow.candidate_id == CandidateRow.id) & (
            ResponseRow.item_id == DimensionRow.item_id
        )
        query = (
            select(PinRow.id, CandidateRow.key, PinRow.dimension_id, ResponseRow.id, PinRow.demand)
            .select_from(PinRow)
            .join(CandidateRow)
            .join(DimensionRow, DimensionRow.id == PinRow.dimension_id)
            .join(ResponseRow, answers & ResponseRow.current)
            .where(CandidateRow.project_id == self.project_id)
        )
        with reading() as session:
            return [Pin(*cells) for cells in session.execute(query.order_by(PinRow.id))]

    def add(
        self,
        dimension: ItemDimension,
        response_id: int,
        low: float,
        high: float,
        edit: str = "",
    ) -> None:
        """It replaces one with the same edit, or with none, on this response and dimension."""
        if not (math.isfinite(low + high) and low <= high):
            raise XaiError("Give the lowest score first, and then the highest.")
        if edit and not edit_named(edit).pair(
            Responses(self.project_id).with_id(response_id).text, "A good answer"
        ):
            raise XaiError(f"“{edit}” changes nothing in this response. Choose another edit.")
        if not edit and dimension.scale and (high < dimension.scale[0] or low > dimension.scale[1]):
            raise XaiError(
                "No score can lie in that range. Give one within the scale, "
                f"{dimension.scale[0]:g} to {dimension.scale[1]:g}."
            )
        with self.changing() as session:
            place = {
                "candidate_id": existing(session, ResponseRow, response_id).candidate_id,
                "dimension_id": dimension.id,
            }
            for earlier in session.scalars(select(PinRow).filter_by(**place)):
                if earlier.demand.edit == edit:
                    session.delete(earlier)
            session.add(PinRow(**place, demand=Expectation(low=low, high=high, edit=edit)))

    def remove(self, pin_id: int) -> None:
        with self.changing() as session:
            session.execute(delete(PinRow).filter_by(id=pin_id))
