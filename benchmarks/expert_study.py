"""Does the `experts` check name the right themes, and is the advice on a sample's size right?

    python -m benchmarks.expert_study [--set held_out] [--runs 200]

The answers are model-written, from the sentences of `benchmarks.planted`, and their vectors are the
real encoder's. Experts and judges are simulated. Experts mark what the candidate did and what came
of it, each with a chance of their own, and now and then something else.
"""

import argparse
import random
from collections import Counter
from typing import NamedTuple

import numpy as np

from benchmarks.planted.material import SETS, fill, material
from xai_core.checks.experts import ExpertAgreement
from xai_core.checks.experts.themes import MarkedSentence, judged_themes, likeliest_suspect
from xai_core.checks.influences import encoder
from xai_core.data.findings import Place
from xai_core.data.marking_plan import CANDIDATES_NEEDED, margin_with
from xai_core.metrics.intervals import student_mean
from xai_core.metrics.plausibility import ExpertPanel
from xai_core.scorers.base import NOISY_REPEATS

WORDINGS_OF_A_KIND = 40
SHARE_WITH_THE_ASIDE = 0.4
DILIGENCE = (0.6, 0.9)
STRAY_MARKS = 0.05
PLANTED_POINTS = 0.6
RESULT = "good_result"
CONTEXT = ("opening", "Setback", "detail", "reflection")


class Judge(NamedTuple):
    noise: float
    is_whole: bool
    # A heatmap asks a judge that varies about each text several times.
    repeats: int = 1


JUDGES = {
    "smooth": Judge(0.05, is_whole=False),
    "whole numbers, noise 0.25": Judge(0.25, is_whole=True, repeats=NOISY_REPEATS),
    "whole numbers, noise 0.5": Judge(0.5, is_whole=True, repeats=NOISY_REPEATS),
}
# A judge, and the numbers of candidates and experts.
DESIGNS = [
    ("smooth", CANDIDATES_NEEDED, 1),
    ("smooth", 60, 2),
    *((name, CANDIDATES_NEEDED, 3) for name in JUDGES),
]


class Bank:
    """Sentences of each kind, with their vectors."""

    def __init__(self, set_name):
        source = material(set_name)
        rng = random.Random(0)
        templates = {kind: source["bank"][kind] for kind in (*CONTEXT, RESULT)}
        self.actions = list(source["actions"])
        for name, levels in source["actions"].items():
            templates[name] = "\n".join(levels[level].strip() for level in "45")
        self.asides = [name for name, flaw in source["flaws"].items() if flaw.get("unlisted")]
        templates |= {name: source["flaws"][name]["wordings"] for name in self.asides}

        def sentence(kind):
            workplace = rng.choice(source["workplaces"])
            slots = {slot: rng.choice(options) for slot, options in workplace.items()}
            return fill(rng.choice(templates[kind].strip().splitlines()), slots, rng)

        self.vectors = {
            kind: encoder.encode([sentence(kind) for _ in range(WORDINGS_OF_A_KIND)])
            for kind in templates
        }


def study(bank, rng, candidates, experts, judge, flaw=""):
    """Each sentence's `text` is its kind. Also gives the kind that is planted, and each answer's
    marks and effects.
    """
    aside = rng.choice(bank.asides)
    relevant = [*bank.actions, RESULT]
    points = {kind: rng.uniform(0.5, 0.9) for kind in relevant}
    points |= {"rewards": {aside: PLANTED_POINTS}, "ignores": {RESULT: 0.0}}.get(flaw, {})
    chances = rng.uniform(*DILIGENCE, experts)
    sentences = []
    answers = []
    for number in range(candidates):
        kinds = [*CONTEXT, *(kind for kind in relevant if rng.random() < 0.75)]
        kinds += [kind for kind in bank.asides if rng.random() < SHARE_WITH_THE_ASIDE]
        worth = np.array([points.get(kind, 0.0) for kind in kinds])
        # The whole answer, and then the answer without each sentence.
        scores = rng.uniform(1, 2) + worth.sum() - np.append(0, worth)
        scores = scores + rng.normal(0, judge.noise, (judge.repeats, len(scores)))
        scores = (scores.round() if judge.is_whole else scores).clip(1, 5).mean(axis=0)
        effects = scores[0] - scores[1:]
        chance = np.where(np.isin(kinds, relevant), chances[:, None], STRAY_MARKS)
        marks = rng.random(chance.shape) < chance
        answers.append((marks.astype(float), effects))
        for kind, markers, effect in zip(kinds, marks.sum(axis=0), effects, strict=True):
            vector = bank.vectors[kind][rng.integers(WORDINGS_OF_A_KIND)]
            place = Place(1, number)
            sentences.append(
                MarkedSentence(place, str(number), kind, vector, experts, markers, 1, effect)
            )
    return sentences, {"rewards": aside, "ignores": RESULT}.get(flaw), answers


def theme_rates(bank, runs, *design):
    """Shares of the runs. Without a flaw, every flag or lead is a false one."""
    tally = Counter()
    for seed in range(runs):
        sentences, planted, _ = study(bank, np.random.default_rng(seed), *design)
        verdicts = {True: set(), False: set()}
        themes = judged_themes(sentences, 4, ExpertAgreement.chance)
        suspect = likeliest_suspect(themes)
        for judged in themes:
            ((kind, _),) = Counter(each.text for each in judged.theme.sentences).most_common(1)
            verdicts[kind == planted].add("suspect" if judged is suspect else judged.verdict)
        for name, given in (("right", verdicts[True]), ("wrong", verdicts[False])):
            tally[f"{name} flag"] += "flag" in given
            tally[f"{name} flag or lead"] += bool(given & {"flag", "lead"})
        tally["right one put forward"] += bool(verdicts[True] & {"flag", "lead", "suspect"})
    return {name: times / runs for name, times in tally.items()}


def margins(bank, runs, experts, judge):
    """Of the scorer's match and the experts' own, in samples of the advised size."""
    halves = []
    for seed in range(runs):
        *_, answers = study(bank, np.random.default_rng(seed), CANDIDATES_NEEDED, experts, judge)
        matches = []
        for marks, effects in answers:
            panel = ExpertPanel(marks, np.ones(len(effects), bool), {1: 0.3})
            matches.append([panel.method(np.abs(effects))[0], panel.each_other()[0]])
        intervals = map(student_mean, np.transpose(matches))
        halves.append([(interval.high - interval.low) / 2 for interval in intervals])
    return np.array(halves)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=SETS, default="held_out")
    parser.add_argument("--runs", type=int, default=200)
    options = parser.parse_args()
    bank = Bank(options.set)
    for name, candidates, experts in DESIGNS:
        print(f"{name}, {candidates} candidates, {experts} experts")
        for flaw in ("", "rewards", "ignores"):
            runs = options.runs // 2 if flaw else options.runs
            rates = theme_rates(bank, runs, candidates, experts, JUDGES[name], flaw)
            said = ", ".join(f"{what} {rate:.1%}" for what, rate in rates.items())
            print(f"  {flaw or 'sound'}: {said}")
    print(f"Promised: {margin_with(CANDIDATES_NEEDED):.3f} with {CANDIDATES_NEEDED} candidates")
    for name, judge in JUDGES.items():
        for experts in (2, 3):
            halves = margins(bank, options.runs // 20, experts, judge)
            median, largest = np.quantile(halves, [0.5, 1], axis=0).round(3)
            print(f"{name}, {experts} experts: scorer and experts {median}, at most {largest}")


if __name__ == "__main__":
    main()
