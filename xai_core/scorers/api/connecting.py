"""From settings to a Judge, through trials that are remembered on disk."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from xai_core.base.errors import XaiError
from xai_core.base.names import folded
from xai_core.base.progress import is_stopped
from xai_core.rubric import Rubric
from xai_core.rubric.dimension import DEFAULT_NAME
from xai_core.scorers.api.caching import CACHED_OPENING, needs_marks, shared_opening
from xai_core.scorers.api.conversation import Conversation
from xai_core.scorers.api.judge import Judge
from xai_core.scorers.api.replies import ScoreMatch, ScoreQuery, named_numbers, rates_several
from xai_core.scorers.api.request_body import own_fields
from xai_core.scorers.api.service_setup import require_fit_options
from xai_core.scorers.api.trial import ConnectionTrial, run_trial
from xai_core.scorers.api.turns import turn_to_buy
from xai_core.scorers.disk_cache import DiskCache
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.spending import priced_as
from xai_core.scorers.template import PLACEHOLDER
from xai_core.text.response import digest

if TYPE_CHECKING:
    from xai_core.scorers.api.client import Client

# From a conversation, and the trial that is remembered for it, to the one to use.
Trying = Callable[[Conversation, str, ConnectionTrial | None], ConnectionTrial]


class _NoTrialError(XaiError):
    """No trial is remembered, and none may be made."""


def connect(
    rubric: Rubric | None, settings: ScorerSettings, client: "Client", *, afresh: bool = False
) -> Judge:
    """Makes a trial call unless one is remembered."""
    if not afresh and (judge := remembered(rubric, settings)):
        return judge
    cache = DiskCache()

    def tried(
        conversation: Conversation, key: str, known: ConnectionTrial | None
    ) -> ConnectionTrial:
        if known and not (known.stale or afresh):
            return known
        trial = _with_caching(client, conversation, settings, known)
        cache.write(key, trial.to_json())
        return trial

    # Scorers of several dimensions, made at once, wait for one trial.
    with turn_to_buy(digest((), priced_as(settings)), is_stopped):
        return _judge(rubric, settings, cache, tried)


def _with_caching(
    client: "Client",
    conversation: Conversation,
    settings: ScorerSettings,
    before: ConnectionTrial | None,
) -> ConnectionTrial:
    """Marks the shared opening for servers that are known to need it, and for any that bills for
    writing to its cache. Other servers might join a message's parts in a way of their own.
    """
    marks = {CACHED_OPENING: shared_opening(conversation)}
    if needs_marks(settings) or (before and CACHED_OPENING in before.options):
        return run_trial(client, conversation, settings, before, marks)
    trial = run_trial(client, conversation, settings, before, {})
    if trial.reply.cache_writes and marks[CACHED_OPENING]:
        return run_trial(client, conversation, settings, before, marks)
    return trial


def remembered(rubric: Rubric | None, settings: ScorerSettings) -> Judge | None:
    """None where `connect` would make a call."""

    def recalled(
        conversation: Conversation, key: str, known: ConnectionTrial | None
    ) -> ConnectionTrial:
        if known is None or known.stale:
            raise _NoTrialError
        return known

    try:
        return _judge(rubric, settings, DiskCache(), recalled)
    except _NoTrialError:
        return None


def trial_under(key: str, cache: DiskCache) -> ConnectionTrial | None:
    return next(map(ConnectionTrial.from_json, cache.read([key]).values()), None)


def _judge(
    rubric: Rubric | None, settings: ScorerSettings, cache: DiskCache, tried: Trying
) -> Judge:
    own_fields(settings)
    require_fit_options(settings)

    def judge_of(*, whole_rubric: bool) -> Judge:
        conversation = Conversation(rubric, settings, whole_rubric=whole_rubric)
        key = _trial_key(rubric, settings, whole_rubric=whole_rubric)
        trial = tried(conversation, key, trial_under(key, cache))
        return Judge(
            settings, conversation, _score_query(rubric, settings, conversation), trial, key
        )

    has_several_dimensions = rubric is not None and len(rubric.dimensions) > 1
    shows_rubric = settings.has_place_for("rubric") or not settings.prompt
    if has_several_dimensions and shows_rubric:
        if settings.prompt:
            whole = _by_name(judge_of(whole_rubric=True))
            if whole.wanted.by_name_only:
                return whole
        return replace(judge_of(whole_rubric=False), one_at_a_time=True)
    return _by_name(judge_of(whole_rubric=False), is_free=rubric is None)


def require_own_score(judge: Judge) -> None:
    """One number from a prompt that is the same for every dimension is no dimension's score."""
    wanted = judge.wanted
    is_shared = wanted.others and not (wanted.by_name_only or judge.one_at_a_time)
    if is_shared and isinstance(judge.in_trial, ScoreMatch):
        raise XaiError(
            f"The prompt gives one score, and the rubric has {1 + len(wanted.others)} dimensions, "
            "so each would get the same number. Put {rubric} in the prompt, and it is sent once "
            "for each dimension. Or ask for a score under each dimension's name. If the score is "
            "an overall one, use a rubric with one dimension."
        )


def _by_name(judge: Judge, *, is_free: bool = False) -> Judge:
    """`is_free` where there is no rubric, and the dimension is just a name in the reply."""
    wanted = judge.wanted
    reply = judge.trial.reply.text
    if wanted.others:
        several = isinstance(judge.settings.score_label, dict) or rates_several(reply, wanted)
    else:
        several = is_free and bool(wanted.dimension) and len(named_numbers(reply, wanted)) > 1
    return replace(judge, wanted=wanted._replace(by_name_only=several))


def _score_query(
    rubric: Rubric | None, settings: ScorerSettings, conversation: Conversation
) -> ScoreQuery:
    name = settings.dimension or DEFAULT_NAME
    others: tuple[str, ...] = ()
    levels: tuple[tuple[str, float], ...] = ()
    if rubric:
        dimension = rubric.dimension(settings.dimension)
        name = dimension.name
        others = tuple(other.name for other in rubric.dimensions if other is not dimension)
        if not settings.scale:
            levels = tuple((level.label, level.score) for level in dimension.levels if level.label)
    is_unnamed = name == DEFAULT_NAME and not others
    return ScoreQuery(
        scale=conversation.scale,
        label=_score_label(settings, name),
        dimension="" if is_unnamed else name,
        others=others,
        levels=levels,
    )


def _score_label(settings: ScorerSettings, dimension: str) -> str | None:
    """The user may point at one field for all dimensions, or at one for each."""
    labels = settings.score_label
    if not isinstance(labels, dict):
        return labels or None
    fields = (field for name, field in labels.items() if folded(name) == folded(dimension))
    return next(fields, None) or None


def _trial_key(rubric: Rubric | None, settings: ScorerSettings, *, whole_rubric: bool) -> str:
    """Items whose rubrics differ only in wording share a trial. How it is read has no part."""
    sent = {"prompt", "system", "examples", "request", "reading", "temperature", "max_tokens"}
    shown: list[object] = []
    if rubric and (settings.has_place_for("rubric") or not settings.prompt):
        dimensions = rubric.dimensions if whole_rubric else [rubric.dimension(settings.dimension)]
        shown += [(dimension.name, dimension.low, dimension.high) for dimension in dimensions]
    if settings.has_place_for("low") or settings.has_place_for("high") or not settings.prompt:
        shown.append(Conversation(rubric, settings).scale)
    if settings.vendor != "openai":
        shown += [settings.vendor, settings.headers]
    return digest(
        PLACEHOLDER, f"trial {priced_as(settings)} {settings.model_dump_json(include=sent)} {shown}"
    )
