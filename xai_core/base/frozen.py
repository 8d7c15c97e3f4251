"""The base of every value that is stored or exported."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from xai_core.base.errors import XaiError


class Frozen(BaseModel):
    """An immutable value that round-trips through JSON and never holds NaN."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")

    def to_json(self) -> str:
        return self.model_dump_json(indent=2)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(str(part) for part in first["loc"]) or "top level"
            raise XaiError(
                f"This is not a saved {cls.__name__} that this version can read "
                f"({place}: {first['msg']}). Check the file, or upgrade Rubric Lens."
            ) from None
