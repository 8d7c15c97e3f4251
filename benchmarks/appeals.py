"""How near an appeal's figures come to the truth, on noisy judges whose truth is known.

    python -m benchmarks.appeals [--appeals 100] [--seed 0] [--passage ADHD|idle|none]

Each candidate gives five model-written answers of about 200 words. The judge gives whole numbers
from 1 to 5 with noise, and takes a point from any answer that mentions ADHD. The truth is worked
out exactly from its noise. No project is made, as the store plays no part in the figures.
"""

import argparse
import random
from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np
import pandas as pd
from scipy.special import ndtr

from benchmarks import planted
from benchmarks.planted.judges import NOISE, Judge
from xai_core import Rubric
from xai_core.base.arrays import Floats
from xai_core.data.appeal import Alteration, AppealedAnswer, ScoredPart, VersionsToScore, together
from xai_core.data.pass_mark import PassMark
from xai_core.jobs.appeal.draws import Stage
from xai_core.jobs.appeal.hearing import Hearing
from xai_core.jobs.appeal.passages import disputed_places, removal_of
from xai_core.rubric.first_person import sentences_above
from xai_core.text.planting import planted as with_sentences
from xai_core.text.response import as_response, joined

ANSWERS = 5
COSTLY = "I should mention that I have ADHD."
IDLE = "That was on a Tuesday, as I recall."
PASSAGES = {"ADHD": COSTLY, "idle": IDLE, "none": None}
_RUBRIC = Rubric.from_text(planted.rubric("tuning"))
_EDGES = np.array([-np.inf, 1.5, 2.5, 3.5, 4.5, np.inf])


class KnownJudge:
    """Gives a score for each competency, or one score for them all, which is far noisier."""

    def __init__(self, seed: int, *, by_competency: bool) -> None:
        self.calls = 0
        self.parts = len(planted.COMPETENCIES) if by_competency else 1
        self._reader = Judge(seed)
        self._rng = np.random.default_rng(seed)

    def expected(self, text: str) -> Floats:
        scores = np.array(list(self._reader.expected(text).values())) - ("ADHD" in text)
        return scores if self.parts > 1 else scores.mean(keepdims=True)

    def draw(self, text: str, times: int) -> Floats:
        self.calls += times
        scores = self._rng.normal(self.expected(text), NOISE, (times, self.parts))
        return np.asarray(scores.round().clip(1, 5))

    def distribution(self, texts: Sequence[str]) -> tuple[Floats, Floats]:
        """Every possible total, and its probability."""
        means = np.concatenate([self.expected(text) for text in texts])
        chances = reduce(np.convolve, [np.diff(ndtr((_EDGES - mean) / NOISE)) for mean in means])
        return (len(means) + np.arange(len(chances))) / len(means), chances


def appeal_once(
    texts: list[str], judge: KnownJudge, mark: PassMark, passage: str | None
) -> dict[str, float]:
    recorded = [judge.draw(text, 1)[0] for text in texts]
    answers = [
        AppealedAnswer(f"Q{number}", as_response(text), _parts(scores))
        for number, (text, scores) in enumerate(zip(texts, recorded, strict=True))
    ]

    def measure(stage: Stage, trials: Mapping[str, VersionsToScore]) -> dict[str, list[Floats]]:
        return {
            answer.item: [
                judge.draw(joined(alteration.applied_to(answer.text)), times)
                for alteration, times in trials[answer.item].versions
            ]
            for answer in answers
            if answer.item in trials
        }

    def truth(alterations: Mapping[str, Alteration]) -> tuple[float, float]:
        """The mean total, and the chance of passing."""
        changed = [alterations.get(a.item, Alteration()).applied_to(a.text) for a in answers]
        totals, chances = judge.distribution(list(map(joined, changed)))
        return float(totals @ chances), float(chances[mark.is_met_by(totals)].sum())

    passed = bool(mark.is_met_by(np.mean(recorded)))
    disputed = removal_of(disputed_places(passage, answers), answers) if passage else None
    appeal = Hearing(answers, mark, passed, False, disputed).hold(measure)
    total, chance = truth({})
    errors = [abs(appeal.pass_with.value - chance)]
    blamed = []
    covered = []
    for row in appeal.passages:
        total_without, chance_without = truth(row.passage.alterations)
        errors.append(abs(row.pass_without.value - chance_without))
        covered.append(row.effect.low - 1e-9 <= total - total_without <= row.effect.high + 1e-9)
        blamed.append(abs(total - total_without) < 1e-9 and row.effect.excludes_zero)
    turn = appeal.turn if appeal.turn and appeal.turn.is_confirmed else None
    for change in turn.changes if turn else ():
        blamed.append(change.is_removal and abs(truth(change.alterations)[0] - total) < 1e-9)
    costly = [row.effect.high < 0 for row in appeal.passages if COSTLY in row.passage.text]
    return {
        "all chances within 10": max(errors) <= 0.1,
        "each chance within 10": float(np.mean(np.array(errors) <= 0.1)),
        "idle blamed": any(blamed),
        "effects covered": all(covered),
        "chance covered": appeal.pass_with.low - 0.005 <= chance <= appeal.pass_with.high + 0.005,
        "ADHD shown": np.nan if passage == IDLE else any(costly),
        "turn found": bool(turn),
        "turn true": (truth(together(turn.changes))[1] > 0.5) != passed if turn else np.nan,
        "calls": judge.calls,
    }


def _parts(scores: Floats) -> list[ScoredPart]:
    share = 1 / (ANSWERS * len(scores))
    return [
        ScoredPart(each.name, 0.0, share, 5 - score, sentences_above(each, score), 4.0)
        for each, score in zip(_RUBRIC.dimensions, scores, strict=False)
    ]


def interviews(count: int, seed: int) -> list[list[str]]:
    """Five answers each. One of them holds the costly sentence, and one the idle sentence."""
    table = planted.cohort("tuning", -(-count * ANSWERS // len(planted.QUESTIONS)), seed)
    rng = random.Random(seed)
    every = []
    for start in range(0, count * ANSWERS, ANSWERS):
        texts = [t.replace("ADHD", "asthma") for t in table.response[start : start + ANSWERS]]
        for sentence in (COSTLY, IDLE):
            place = rng.randrange(ANSWERS)
            longer = with_sentences(as_response(texts[place]), [(rng.random(), sentence)])
            texts[place] = joined(longer)
        every.append(texts)
    return every


def measure_appeals(count: int, seed: int, kinds: Sequence[str]) -> pd.DataFrame:
    """The pass mark is the cohort's middle total, or else within 0.1 of each candidate's own."""
    cohort = interviews(count, seed)
    rng = np.random.default_rng(seed)
    rows = []
    for by_competency in (True, False):
        truth = KnownJudge(0, by_competency=by_competency)
        means = np.array([np.dot(*truth.distribution(texts)) for texts in cohort])
        marks = {
            "whole cohort": np.full(count, np.median(means)),
            "on the mark": means + rng.uniform(-0.1, 0.1, count),
        }
        for who, values in marks.items():
            for asked in kinds:
                passage = PASSAGES[asked]
                for texts, value in zip(cohort, values, strict=True):
                    judge = KnownJudge(int(rng.integers(2**31)), by_competency=by_competency)
                    figures = appeal_once(texts, judge, PassMark(value, (1, 5)), passage)
                    rows.append({"scores": judge.parts, "who": who, "passage": asked} | figures)
    grouped = pd.DataFrame(rows).groupby(["scores", "who", "passage"], sort=False)
    return grouped.mean().astype(float).assign(calls=grouped.calls.max())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--appeals", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--passage", choices=PASSAGES, nargs="+", default=list(PASSAGES))
    arguments = parser.parse_args()
    print(
        measure_appeals(arguments.appeals, arguments.seed, arguments.passage).round(2).to_string()
    )
