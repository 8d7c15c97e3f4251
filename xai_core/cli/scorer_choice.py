"""From a command's flags to a rubric and a scorer's settings."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from xai_core.base.errors import XaiError
from xai_core.base.names import listed
from xai_core.cli.flags import ScorerFlags
from xai_core.cli.output import say, say_notes
from xai_core.files.plain import read_in, read_text
from xai_core.files.rubrics import rubric_text
from xai_core.rubric import Rubric
from xai_core.scorers import settings_from
from xai_core.scorers.settings import DEFAULT_MODEL, ScorerSettings


class ChosenScorer(NamedTuple):
    """A scorer as a command's flags give it."""

    rubric: Rubric | None
    settings: ScorerSettings


def choose_scorer(flags: ScorerFlags, encoding: str | None = None) -> ChosenScorer:
    """For answers that are in no project, so that the flags hold the only rubric."""
    chosen = _read_flags(flags, encoding)
    require_rubric_if_default(chosen.settings, has_rubric=chosen.rubric is not None)
    return chosen


def choose_scorer_for_project(flags: ScorerFlags, encoding: str | None) -> ChosenScorer | None:
    """None where the flags give no scorer, so that one which the project has is meant."""
    return _read_flags(flags, encoding) if flags.describes_a_scorer else None


def require_rubric_if_default(settings: ScorerSettings, *, has_rubric: bool) -> None:
    if settings.model == DEFAULT_MODEL and not has_rubric:
        raise XaiError("The default scorer needs a rubric. Give one with --rubric FILE.")


def say_which_dimension(chosen: ChosenScorer) -> None:
    if chosen.rubric and chosen.settings.dimension is None and len(chosen.rubric.dimensions) > 1:
        first, *others = (dimension.name for dimension in chosen.rubric.dimensions)
        say(f"Note: scoring “{first}”. Use --dimension for: {', '.join(others)}.")


def _read_flags(flags: ScorerFlags, encoding: str | None) -> ChosenScorer:
    options = _read_options(flags.settings) if flags.settings else {}
    overrides = {
        "model": flags.model,
        "dimension": flags.dimension,
        "kind": flags.kind,
        "prompt": read_in(encoding, flags.prompt, read_text) if flags.prompt else None,
    }
    options |= {name: value for name, value in overrides.items() if value is not None}
    settings = settings_from(**options)
    rubric = _read_rubric(flags.rubric, flags, encoding) if flags.rubric else None
    return ChosenScorer(rubric, settings)


def _read_options(path: Path) -> dict[str, Any]:
    try:
        options = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise XaiError(f"{path} is not valid TOML: {error}.") from None
    if "api_key" in options:
        raise XaiError(
            "Keys do not go in files. Set your provider's variable instead, such as OPENAI_API_KEY."
        )
    return options


def _read_rubric(path: Path, flags: ScorerFlags, encoding: str | None) -> Rubric:
    text = read_in(encoding, path, rubric_text)
    rubric = Rubric.from_text(text, question=flags.question, accept=flags.accept_rubric)
    say_notes(rubric.notes)
    if rubric.unused:
        say(f"Note: These lines of the rubric are not used: {listed(rubric.unused)}.")
    return rubric
