"""From a response and a scorer to an Explanation."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple
from warnings import warn

import numpy as np

from xai_core.attribution import planning
from xai_core.attribution.explanation import Explanation, width_of
from xai_core.attribution.findings import stands_out
from xai_core.attribution.methods import DEFAULT_METHOD
from xai_core.attribution.methods.base import Z95, Method, MethodEstimate
from xai_core.attribution.perturbation import Game
from xai_core.attribution.pilot import BudgetShortfall, pilot
from xai_core.base.errors import XaiError
from xai_core.base.progress import Listener, Progress, ignore
from xai_core.base.version import VERSION
from xai_core.scorers.base import Scorer
from xai_core.scorers.function import ScoreFunction, as_scorer
from xai_core.scorers.spending import Usage, usage_since_now
from xai_core.scorers.versions import change_warning
from xai_core.text.response import Response, ResponseLike, as_response
from xai_core.text.units import Span

EXPECTED_SCORE = "score"
_NOTICEABLE_NOISE = 0.25


def explain(
    response: ResponseLike,
    scorer: Scorer | ScoreFunction,
    method: str = DEFAULT_METHOD,
    unit: str | None = None,
    budget: int | None = None,
    seed: int = 0,
    *,
    target: str | int | None = None,
    sentence: int | None = None,
    masked: bool = False,
    repeats: int | None = None,
    baseline: float | None = None,
    on_progress: Listener | None = None,
) -> Explanation:
    """Say how much each unit of `response` added to its score. docs/library.md has the options."""
    segments = as_response(response)
    if repeats is not None:
        repeats = planning.whole_number("number of repeats", repeats, 1)
    seed = planning.whole_number("seed", seed, 0)
    model = as_scorer(scorer, repeatable=repeats in (None, 1))
    billed = usage_since_now(model.meter)
    chosen = planning.checked_method(method, model)
    unit = unit or planning.default_unit(segments, sentence, model.offers)
    spans = planning.units_of(segments, unit, sentence, model)
    plan = planning.allowance(
        chosen, segments, len(spans), budget, repeats, model.info.repeatable, model.advised_repeats
    )
    target_name = target_class(segments, model, target)
    column = column_of(model, target_name)
    new_game = partial(
        Game, segments, spans, model, column=column, masked=masked, declared_baseline=baseline
    )
    shortfall = pilot(new_game(), chosen, plan, seed)
    if shortfall:
        _announce(shortfall, plan, on_progress)
    game = new_game(repeats=plan.repeats, extra=plan.extra)
    choices = _Choices(segments, spans, chosen, plan, unit, seed, target_name, sentence, masked)
    return _MethodRun(game, choices, shortfall, billed).explanation(on_progress or ignore)


def _announce(
    shortfall: BudgetShortfall, plan: planning.CallPlan, listener: Listener | None
) -> None:
    if listener is None:
        # It points at the line that called `explain`.
        warn(shortfall.warning, stacklevel=3)
    else:
        listener(Progress(0, plan.texts, warning=shortfall.warning))


class _Choices(NamedTuple):
    """What is explained and how, with every default filled in."""

    response: Response
    spans: Sequence[Span]
    method: Method
    plan: planning.CallPlan
    unit: str
    seed: int
    target: str | None
    sentence: int | None
    masked: bool


class _MethodRun:
    """One method at work on one game. Each estimate that it reaches can become an Explanation."""

    def __init__(
        self,
        game: Game,
        choices: _Choices,
        shortfall: BudgetShortfall | None,
        billed: Callable[[], Usage | None],
    ) -> None:
        self._game = game
        self._choices = choices
        self._shortfall = shortfall
        self._billed = billed
        self._score, self._baseline = game.ends()
        scale = (0, 1) if choices.target else game.scorer.info.scale
        self._width = width_of(scale, self._score, self._baseline)
        self._unreadable = tuple(game.scorer.unreadable(choices.response))
        self._notes = tuple(game.scorer.notes(choices.response))

    def explanation(self, listener: Listener) -> Explanation:
        def report(done: int, total: int, so_far: Callable[[], MethodEstimate] | None) -> None:
            unfinished = None if so_far is None else lambda: self._result(so_far(), complete=False)
            listener(Progress(done, total, unfinished))

        choices = self._choices
        estimate = choices.method.run(self._game, choices.plan.texts, choices.seed, report)
        return self._result(estimate, complete=True)

    def _result(self, estimate: MethodEstimate, *, complete: bool) -> Explanation:
        game = self._game
        choices = self._choices
        noise = game.noise
        verdict = game.first_verdict
        return Explanation(
            version=VERSION,
            response=choices.response,
            spans=tuple(choices.spans),
            values=tuple(estimate.values.tolist()),
            stderr=None if estimate.stderr is None else tuple(estimate.stderr.tolist()),
            findings=_findings(estimate, choices.method, self._width),
            score=self._score,
            baseline=self._baseline,
            baseline_declared=game.baseline_declared,
            calls=game.calls + estimate.passes,
            billed=self._billed(),
            exact=estimate.exact and game.scorer.info.repeatable,
            complete=complete,
            scorer=game.scorer.info,
            reply=verdict.reply if verdict else "",
            rationale=verdict.rationale if verdict else "",
            served=game.served,
            method=choices.method.name,
            signed=choices.method.signed,
            unit=choices.unit,
            budget=choices.plan.budget,
            seed=choices.seed,
            target=choices.target,
            sentence=choices.sentence,
            masked=choices.masked,
            repeats=choices.plan.repeats,
            noise_sd=noise.measured**0.5 if noise.freedom else None,
            unreadable=self._unreadable,
            warnings=_warnings(estimate, choices.method, game, choices.plan, self._shortfall),
            notes=self._notes,
            details=estimate.details,
        )


def _warnings(
    estimate: MethodEstimate,
    method: Method,
    game: Game,
    plan: planning.CallPlan,
    shortfall: BudgetShortfall | None,
) -> tuple[str, ...]:
    warnings = [
        None if estimate.exact else plan.warning,
        *estimate.warnings,
        _noise_warning(estimate, game.noise.measured),
        shortfall.warning if shortfall else None,
        change_warning(game.served, game.scorer.info.revision),
    ]
    if estimate.stderr is None and method.sampled:
        warnings.append("The budget is too small to give margins of error. Raise it.")
    return tuple(filter(None, warnings))


def _findings(estimate: MethodEstimate, method: Method, width: float) -> tuple[bool, ...] | None:
    """A sample that is too small for intervals has none."""
    if estimate.stderr is None or not method.signed:
        return (False,) * len(estimate.values) if method.sampled else None
    stderr = estimate.stderr if estimate.cautious_stderr is None else estimate.cautious_stderr
    if estimate.noise_variance is not None:
        stderr = np.maximum(stderr, np.sqrt(estimate.noise_variance))
    return tuple(stands_out(estimate.values, stderr, width, estimate.freedom).tolist())


def column_of(scorer: Scorer, target: str | None) -> int:
    return 0 if target is None else 1 + scorer.info.classes.index(target)


def game_of(explanation: Explanation, scorer: Scorer | ScoreFunction, *, fresh: bool) -> Game:
    """The game that an explanation came from. It is `fresh` for a test of its ranking."""
    model = as_scorer(scorer, repeatable=explanation.scorer.repeatable)
    if explanation.target is not None and explanation.target not in model.info.classes:
        raise XaiError(f"{model.info.title} has no class “{explanation.target}”.")
    return Game(
        explanation.response,
        explanation.spans,
        model,
        column=column_of(model, explanation.target),
        masked=explanation.masked,
        repeats=planning.testing_repeats(explanation.repeats),
        fresh=fresh,
        declared_baseline=explanation.baseline if explanation.baseline_declared else None,
    )


def target_class(response: Response, scorer: Scorer, target: str | int | None) -> str | None:
    classes = scorer.info.classes
    if target is None:
        classifies = classes and not scorer.learnt_a_scale
        return classes[int(scorer.probabilities([response]).argmax())] if classifies else None
    for index, name in enumerate(classes):
        if target == index or (isinstance(target, str) and target.casefold() == name.casefold()):
            return name
    if target == EXPECTED_SCORE:
        return None
    choices = ", ".join([*classes, EXPECTED_SCORE])
    raise XaiError(f"{scorer.info.title} has no class “{target}”. Choose one of: {choices}.")


def _noise_warning(estimate: MethodEstimate, variance: float) -> str | None:
    if not variance or estimate.noise_variance is None:
        return None
    values = estimate.values
    noise = estimate.noise_variance
    size = float(np.mean(values**2))
    share = min(1.0, float(np.mean(noise)) / size) if size else 1.0
    if share < _NOTICEABLE_NOISE:
        return None
    lost = int((np.abs(values) <= Z95 * np.sqrt(noise)).sum())
    mostly = 2 * lost > len(values)
    return (
        ("This heatmap is mostly noise" if mostly else "Noise blurs this heatmap")
        + ": the scorer gives the same text different scores, typically by "
        f"{variance**0.5:.2g}. That alone could explain {lost} of the {len(values)} values, "
        f"and about {share:.0%} of how much they vary. Use more repeats, or explain by larger "
        "parts such as sentences."
    )
