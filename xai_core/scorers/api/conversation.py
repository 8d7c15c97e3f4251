"""The messages that ask for a response's score."""

from xai_core.base.errors import XaiError
from xai_core.rubric import Rubric
from xai_core.scorers import prompts
from xai_core.scorers.api.service_setup import filled_body
from xai_core.scorers.labels import scale_for
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.template import (
    PromptPart,
    fill,
    filled,
    require_known_places,
    require_shown,
    rubric_fields,
    sample_for,
    text_of,
)
from xai_core.text.masking import masked
from xai_core.text.response import Response, as_response

Messages = list[dict[str, str]]
_SAMPLE = (
    "Two colleagues disagreed about how to split the work on a late order, and had stopped talking "
    "to each other. I met each of them alone first, and wrote down what they needed. Then I got "
    "them together, set out where they already agreed, and asked them for a plan. We settled on "
    "one that afternoon, and I checked in each morning. The order went out on time, although "
    "looking back I should have stepped in sooner."
)


class Conversation:
    """A scorer's prompt, filled with the rubric and examples, and ready for any response."""

    def __init__(
        self, rubric: Rubric | None, settings: ScorerSettings, *, whole_rubric: bool = False
    ) -> None:
        """Without `whole_rubric`, the model is shown one dimension of a rubric that has several."""
        scale = scale_for(rubric, settings)
        if scale is None:
            raise XaiError("An API model needs a rubric, or your own prompt and its scale.")
        self.scale = scale
        self._template = settings.prompt or prompts.SCORING
        self._system = settings.system
        self._is_service = settings.is_service

        self._fields = rubric_fields(
            rubric, settings.dimension, scale, verbatim=bool(settings.prompt)
        )
        if rubric is None and (settings.has_place_for("rubric") or not settings.prompt):
            raise XaiError(
                "The prompt has a place for the rubric, but no rubric was given. Add one."
            )
        require_known_places(f"{self._system or ''}\n{self._template}", self._fields)
        if rubric and whole_rubric:
            written_out = "\n\n".join(dimension.as_text() for dimension in rubric.dimensions)
            self._fields["rubric"] = rubric.source or written_out
        elif rubric and (len(rubric.dimensions) > 1 or not settings.prompt):
            self._fields["rubric"] = rubric.as_written(settings.dimension) or self._fields["rubric"]

        self._examples = self._example_messages(settings)
        # A model-written answer for testing the connection, so that no real one is sent.
        places = self._template + ("{response}" if settings.has_place_for("response") else "")
        self.sample = sample_for(places, _SAMPLE, self._fields)

    def _example_messages(self, settings: ScorerSettings) -> Messages:
        messages = []
        for text, score in settings.examples:
            example = masked(as_response(text)) if settings.mask_details else as_response(text)
            question = text_of(fill(self._template, example, self._fields))
            reply = score if isinstance(score, str) else f"{score:g}"
            messages += [_message("user", question), _message("assistant", reply)]
        return messages

    def about(self, response: Response) -> Messages:
        if self._is_service:
            return [_message("user", self._body_about(response))]
        system = filled(self._system or "", response, self._fields)
        user = filled(self._template, response, self._fields)
        require_shown([*system, *user], response)
        opening = [_message("system", text_of(system))] if self._system else []
        return [*opening, *self._examples, _message("user", text_of(user))]

    def _body_about(self, response: Response) -> str:
        shown: list[PromptPart] = []

        def fill_string(text: str) -> str:
            parts = filled(text, response, self._fields)
            shown.extend(parts)
            return text_of(parts)

        body = filled_body(self._template, fill_string)
        require_shown(shown, response)
        return body


def _message(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


def as_shown(messages: Messages) -> tuple[str, ...]:
    if len(messages) == 1:
        return (messages[0]["content"],)
    return tuple(f"[{message['role']}]\n{message['content']}" for message in messages)
