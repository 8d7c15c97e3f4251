"""Whether a noisy scorer's planned calls over a cohort can show what they are for."""

from math import ceil

from xai_core.attribution.noise import Noise, errors_to_find, one_point
from xai_core.attribution.perturbation import NOISE_DRAWS, NOISE_TEXTS
from xai_core.attribution.survey import PARTS
from xai_core.base.errors import XaiError
from xai_core.data.interview import SavedScorer
from xai_core.projects.workload import Workload
from xai_core.scorers.base import Verdict
from xai_core.scorers.pool import ScorerPool

CALLS = NOISE_TEXTS * NOISE_DRAWS
_CHECKED = ("audit", "survey", "explanation")
# About how many words a cohort's answers share, and the share of answers that hold a common one.
_WORDS, _HOLDING = 500, 0.25


def can_check(expected: Workload) -> bool:
    return bool(expected.paid) and any(spec.kind in _CHECKED for spec in expected.sizes)


def noise_advice(scorer: SavedScorer, expected: Workload, pool: ScorerPool) -> tuple[str, bool]:
    """What the run can find, and whether that is enough. It scores a few responses three times."""
    model = pool.scorer(expected.dimension.rubric, scorer.settings_for(expected.dimension.name))
    draws = [
        [
            v.score
            for v in model.verdicts([(text, n) for n in range(NOISE_DRAWS)])
            if isinstance(v, Verdict)
        ]
        for text in expected.paid[0].sample[:NOISE_TEXTS]
    ]
    if not (noise := Noise.of(draws)).freedom:
        raise XaiError("No response got two scores, so the noise is not known.")
    low, high = model.info.scale or (0, 4)
    spec, size = next(step for step in expected.sizes.items() if step[0].kind in _CHECKED)
    if spec.kind == "audit":
        what, wanted, tests = "an edit's mean shift", one_point(high - low) / 2, len(expected.sizes)
        variance = 2 * noise.variance / max(1, size)
    else:
        what, wanted, tests = "a word in a quarter of the answers", one_point(high - low), _WORDS
        rounds = (spec.budget or 0) / PARTS
        each = PARTS / (PARTS - 1) / rounds if spec.kind == "survey" else 2 / model.advised_repeats
        variance = each * noise.variance / max(1, _HOLDING * size)
    finds = errors_to_find(tests) * variance**0.5
    said = (
        f"Its repeats differ by {noise.measured**0.5:.2g} (SD). By noise alone, this run is likely "
        f"to find {what} only above {finds:.2g} points."
    )
    if finds <= wanted:
        return f"{said} That is enough.", True
    enough = ceil(expected.calls * (finds / wanted) ** 2 / 10) * 10
    return f"{said} About {enough:,} calls would find {wanted:.2g}.", False
