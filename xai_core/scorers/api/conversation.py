"""The messages that ask for one score."""

from xai_core.base.errors import XaiError
from xai_core.rubric import Rubric
from xai_core.scorers import prompts
from xai_core.scorers.labels import scale_for
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.template import fill, rubric_fields, sample_for, text_of
from xai_core.text.response import Response, as_response

Messages = list[dict[str, str]]
_SAMPLE = "Two colleagues disagreed, so I heard both out and we settled on a plan that worked."


class Conversation:
    def __init__(self, rubric: Rubric | None, settings: ScorerSettings) -> None:
        scale = scale_for(rubric, settings)
        self._template = settings.prompt or prompts.SCORING
        if scale is None:
            raise XaiError("An API model needs a rubric, or your own prompt and its scale.")
        self.scale = scale
        self._fields = rubric_fields(
            rubric, settings.dimension, scale, verbatim=bool(settings.prompt)
        )
        if rubric is None and "{rubric}" in self._template + (settings.system or ""):
            raise XaiError("The prompt has a place for the rubric, and there is none. Give one.")
        self._opening: Messages = []
        if settings.system:
            if "{response}" in settings.system:
                raise XaiError("Put {response} in the prompt, not in the system message.")
            self._opening = [_message("system", text_of(fill(settings.system, (), self._fields)))]
        for text, score in settings.examples:
            shown = score if isinstance(score, str) else f"{score:g}"
            self._opening += [self._ask(as_response(text)), _message("assistant", shown)]
        # A model-written answer for testing the connection, so that no real one is sent.
        self.sample = sample_for(self._template, _SAMPLE, self._fields)

    def _ask(self, response: Response) -> dict[str, str]:
        return _message("user", text_of(fill(self._template, response, self._fields)))

    def about(self, response: Response) -> Messages:
        return [*self._opening, self._ask(response)]


def _message(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


def size_in_bytes(messages: Messages) -> int:
    return sum(len(message["content"].encode(errors="replace")) for message in messages)
