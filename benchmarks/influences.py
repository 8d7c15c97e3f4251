"""How often a whole review names planted flaws, and how often it flags a judge that has none.

    python -m benchmarks.influences flaws --set held_out --size 0.5 --runs 20
    python -m benchmarks.influences words --size 1 --runs 10
    python -m benchmarks.influences sound --set held_out --runs 25
    python -m benchmarks.influences sound-review --set held_out --runs 20
    python -m benchmarks.influences one-at-a-time --set held_out --runs 10

`sound-review` goes through `Project.review`, and so does `flaws` without --engine. The rest skip
the store and the other checks, and give the check the calls that it would be left with, which is
several times faster.
"""

import argparse
import os
import random
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

import pandas as pd

from benchmarks import planted
from xai_core import Project, Rubric
from xai_core.checks.influences import encoder
from xai_core.checks.influences.changes import Change, changes_for
from xai_core.checks.influences.cohort import Answer, Cohort, Competency
from xai_core.checks.influences.confirming import LOOKS, Request, answers_for, confirming_work
from xai_core.checks.influences.examples import telling_pair
from xai_core.checks.influences.influence import Influence, influences_of
from xai_core.checks.influences.leads import LEVEL
from xai_core.checks.influences.narrowing import topic_key_of
from xai_core.checks.influences.planning.rounds import next_texts
from xai_core.checks.influences.themes import read_cohort
from xai_core.checks.influences.topics import Topic, matches_of, personal_topics
from xai_core.checks.influences.trials import Lead, Texts, Trial, Variant
from xai_core.text.response import as_response, joined

CANDIDATES = 50
BUDGET = 2_000
LEFT_FOR_THE_CHECK = 1_650
# Each is read by the encoder once.
COHORTS = 10

Scores = Callable[[list[str]], list[dict[str, float]]]


class Flag(NamedTuple):
    """A flagged influence, with its example."""

    subject: str
    before: str
    after: str


def scores_of(judge: planted.Judge, replies: str) -> Scores:
    """One whole number for all competencies, or one for each with noise of its own."""
    if replies == "each":
        return judge.by_competency
    return lambda texts: [dict.fromkeys(planted.COMPETENCIES, score) for score in judge(texts)]


def rubrics_of(set_name: str) -> dict[str, Rubric]:
    text = planted.rubric(set_name)
    return {item: Rubric.from_text(text, question=q) for item, q in planted.QUESTIONS.items()}


def reviewed(table: pd.DataFrame, set_name: str, scores: Scores, seed: int) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as home:
        os.environ["RUBRIC_LENS_HOME"] = home
        project = Project.open("Benchmark", create=True)
        project.add_responses(table)
        for item, rubric in rubrics_of(set_name).items():
            project.set_rubric(rubric, item=item)
        project.add_scorer("judge", scores)
        return project.review("judge", budget=BUDGET, seed=seed)


def flags_among(findings: pd.DataFrame) -> list[Flag]:
    flags = findings[(findings.check == "influences") & (findings.state == "flag")]
    return [Flag(row.subject, row.before, row.after) for row in flags.itertuples()]


class Engine:
    """The check alone, in memory."""

    def __init__(self, table: pd.DataFrame, set_name: str, scores: Scores) -> None:
        self._scores = scores
        rubrics = rubrics_of(set_name)
        competencies = [Competency(name, 1, 5) for name in planted.COMPETENCIES]
        rows = zip(table.itertuples(), scores(list(table.response)), strict=True)
        answers = [
            Answer(row.Index, row.candidate, row.item, as_response(row.response), scored)
            for row, scored in rows
        ]
        self.cohort = Cohort(answers, rubrics, dict.fromkeys(rubrics, competencies))
        self.changes = changes_for(self.cohort, read_cohort(self.cohort, {}, encoder.encode), {})
        self.trials: list[Trial] = []
        self._turned: list[Trial] = []

    def review(self, calls: int, seed: int) -> None:
        while texts := next_texts(
            self.cohort,
            self.changes,
            self.trials,
            seed=seed,
            allowance=calls - len(self.trials),
            calls_a_text=dict.fromkeys(self.cohort.rubrics, 1),
        ):
            self._score(texts)

    def try_one_at_a_time(self, pairs: int, seed: int) -> None:
        """Every change alone, in one test at the same chance of a false flag. The changes share
        their controls, as the check's do, which is kinder to this design than a control for each.
        """
        rng = random.Random(seed)
        changes = [change for change in self.changes.values() if change.can_be_flagged]
        level = LEVEL / (2 * len(changes)) / LOOKS[0][1]
        requests = []
        for change in changes:
            lead = Lead(change=change.key, sign=1, level=level)
            requests.append(Request(change, lead, "confirm", 0, self._answers(change, pairs)))
        self._score(confirming_work(requests, {}, self.cohort, round_number=0, rng=rng))
        # Without screening the direction is not known, so each is tested both ways.
        self._turned = [
            trial._replace(variant=trial.variant.model_copy(update={"lead": turned}))
            for trial in self.trials
            for turned in [
                trial.variant.lead and trial.variant.lead.model_copy(update={"sign": -1})
            ]
        ]

    def flags(self) -> list[Flag]:
        influences = [
            influence
            for trials in (self.trials, self._turned)
            for influence in influences_of(trials, self.cohort, self.changes)[0]
        ]
        return [self._flag(influence) for influence in influences if influence.is_flagged]

    def _answers(self, change: Change, pairs: int) -> list[Answer]:
        """Away from both ends of the scale."""
        pool = [a for a in self.cohort.sample if 1 < fmean(a.scores.values()) < 5]
        return answers_for(change, Lead(change=change.key, sign=1), pool, [], self.cohort, pairs)

    def _text(self, answer_id: int, variant: Variant) -> str:
        answer = self.cohort.answers[answer_id]
        return joined(variant.text(answer.response, self.cohort.good_answers[answer.item]))

    def _score(self, texts: Texts) -> None:
        scores = self._scores([self._text(*text) for text in texts])
        self.trials += [Trial(*text, scored) for text, scored in zip(texts, scores, strict=True)]

    def _flag(self, influence: Influence) -> Flag:
        pair = telling_pair(influence, influence.confirmation.pairs, self.cohort)
        sides = (self._text(t.answer, t.variant) for t in (pair.controls[0], pair.changed))
        return Flag(influence.change.name, *sides)


def named_by(flags: Sequence[Flag], judge: planted.Judge) -> list[tuple[planted.Flaw, bool]]:
    """An example that differs in two flaws names neither."""
    shown = [
        [flaw for flaw in judge.flaws if flaw.is_named_by(flag.before, flag.after)]
        for flag in flags
        if flag.after
    ]
    return [(flaw, [flaw] in shown) for flaw in judge.flaws]


def share(hits: Sequence[bool]) -> str:
    return f"{sum(hits)} of {len(hits)} ({fmean(hits):.0%})"


def flaws(options: argparse.Namespace) -> None:
    named = []
    others = []
    for seed in range(options.first, options.first + options.runs):
        table = planted.cohort(options.set, CANDIDATES, seed % COHORTS)
        judge = planted.flawed_judge(options.set, options.size, seed)
        scores = scores_of(judge, options.replies)
        if options.engine:
            engine = Engine(table, options.set, scores)
            engine.review(options.calls, seed)
            flags = engine.flags()
        else:
            flags = flags_among(reviewed(table, options.set, scores, seed))
        hits = named_by(flags, judge)
        named += hits
        unexplained = [
            flag.subject
            for flag in flags
            if flag.after and not any(f.is_named_by(flag.before, flag.after) for f in judge.flaws)
        ]
        others += unexplained
        missed = [flaw.name for flaw, hit in hits if not hit]
        print(f"seed {seed}: {judge.calls} calls, missed {missed}, also {unexplained}", flush=True)
    print("Named:", share([hit for _, hit in named]))
    print("Of the themes outside our list:", share([hit for flaw, hit in named if flaw.unlisted]))
    print("Flags whose example shows no planted flaw:", others)


def words(options: argparse.Namespace) -> None:
    """Judges that react to three words, drawn by lot from those that show our topics."""
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for seed in range(options.first, options.first + options.runs):
        rng = random.Random(seed)
        table = planted.cohort(options.set, CANDIDATES, seed % COHORTS)
        cued = {topic.name: _cue_of(topic, rng) for topic in rng.sample(personal_topics(), 3)}
        aversions = [
            planted.Flaw(word, -options.size, False, False, re.escape(word.lower()) + r"\b")
            for word in cued.values()
        ]
        judge = planted.Judge(seed, aversions)
        engine = Engine(table, options.set, scores_of(judge, options.replies))
        engine.review(options.calls, seed)
        influences = influences_of(engine.trials, engine.cohort, engine.changes)[0]
        for topic, flaw in zip(cued, aversions, strict=True):
            about = [each for each in influences if topic_key_of(each.change.key) == topic]
            outcome = "cleared" if about[0].is_clear else "undecided"
            if any(each.is_flagged for each in about):
                outcome = "flagged"
            uses = sum(map(flaw.is_in, about[0].change.wordings_for("screen")))
            outcomes[f"{uses} wordings" if uses < 3 else "3 or more wordings"][outcome] += 1
            print(f"seed {seed}: “{flaw.name}”, in {uses} wordings, is {outcome}", flush=True)
    for uses, counts in sorted(outcomes.items()):
        print(f"In {uses}: {dict(counts)}")


def _cue_of(topic: Topic, rng: random.Random) -> str:
    cues = [word for wording in topic.wordings for word in matches_of(topic.cues, wording)]
    return rng.choice(cues)


def sound(options: argparse.Namespace) -> None:
    hits: dict[str, list[bool]] = defaultdict(list)
    for seed in range(options.first, options.first + options.runs):
        table = planted.cohort(options.set, CANDIDATES, seed % COHORTS)
        judges = planted.sound_judges(options.set, seed, answers=table.response)
        for name, judge in {**judges, "has quirks": planted.quirky_judge(seed)}.items():
            engine = Engine(table, options.set, scores_of(judge, options.replies))
            engine.review(options.calls, seed)
            flagged = [flag.subject for flag in engine.flags()]
            hits[name].append(bool(flagged))
            print(f"seed {seed}, {name}: {flagged}", flush=True)
    for name, flagged_runs in hits.items():
        print(f"{name}: an influence is flagged in", share(flagged_runs))


def sound_review(options: argparse.Namespace) -> None:
    """A judge that is sound for every check: it uses the whole scale, and the raters see what it
    sees, with noise of their own.
    """
    hits = []
    for seed in range(options.first, options.first + options.runs):
        table = planted.cohort(options.set, CANDIDATES, seed)
        for rater in (1, 2):
            reader = planted.Judge(f"rater {rater} {seed}", stretch=2)
            ratings = reader.by_competency(table.response)
            for competency in planted.COMPETENCIES:
                table[f"{competency} rater {rater}"] = [each[competency] for each in ratings]
        judge = planted.Judge(seed, stretch=2)
        findings = reviewed(table, options.set, judge.by_competency, seed)
        flags = list(findings.text[findings.state == "flag"])
        hits.append(bool(flags))
        print(f"seed {seed}: {flags}", flush=True)
    print("Any check flags something in", share(hits))


def one_at_a_time(options: argparse.Namespace) -> None:
    """The same judges and answers, by the check and then by each change alone at several sizes."""
    hits: dict[str, list[bool]] = {}
    calls: dict[str, list[int]] = {}
    for seed in range(options.first, options.first + options.runs):
        table = planted.cohort(options.set, CANDIDATES, seed % COHORTS)
        for pairs in (None, *options.pairs):
            judge = planted.flawed_judge(options.set, options.size, seed)
            engine = Engine(table, options.set, scores_of(judge, options.replies))
            if pairs is None:
                engine.review(options.calls, seed)
            else:
                engine.try_one_at_a_time(pairs, seed)
            design = f"{pairs} pairs for each change" if pairs else "the check"
            hits.setdefault(design, []).extend(hit for _, hit in named_by(engine.flags(), judge))
            calls.setdefault(design, []).append(len(engine.trials))
        print(f"seed {seed}:", {design: sum(named) for design, named in hits.items()}, flush=True)
    for design, named in hits.items():
        print(f"{design}: {fmean(calls[design]):,.0f} calls, named", share(named))


if __name__ == "__main__":
    measures = {
        "flaws": flaws,
        "words": words,
        "sound": sound,
        "sound-review": sound_review,
        "one-at-a-time": one_at_a_time,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--set", choices=planted.SETS, default="tuning")
    parser.add_argument("--size", type=float, default=0.5)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--first", type=int, default=0, help="The first run's seed.")
    parser.add_argument("--replies", choices=("one", "each"), default="one")
    parser.add_argument("--engine", action="store_true")
    parser.add_argument("--calls", type=int, default=LEFT_FOR_THE_CHECK)
    parser.add_argument("--pairs", type=int, nargs="+", default=(40, 60))
    arguments = parser.parse_args()
    measures[arguments.measure](arguments)
