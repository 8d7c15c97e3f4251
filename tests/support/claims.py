"""Each kind of claim, made once about a judge whose truth is known.

A claim returns what went right or wrong, by name: `false` for any finding about something with no
effect, `found` for the planted effect, and `covered` for intervals that hold the truth.
"""

import warnings
from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from tests.support import judges
from xai_core import explain, faithfulness
from xai_core.attribution.deletion_check import DeletionCheck
from xai_core.attribution.explanation import Explanation
from xai_core.attribution.interactions import interactions
from xai_core.attribution.noise import LEVEL
from xai_core.attribution.rescoring import rescore
from xai_core.checks.agreement.cells import agreement_table
from xai_core.checks.groups import Groups
from xai_core.data.cohort import Interview, StoredRating, ratings_table, responses_table
from xai_core.data.comparison import comparisons
from xai_core.data.evidence import evidence_from
from xai_core.data.interview import Item, ItemDimension, SavedResponse
from xai_core.data.marks import Ranking
from xai_core.data.results import deleting, explaining
from xai_core.jobs.shared_tasks import DeletionTask, ExplanationTask
from xai_core.jobs.task import Batch, Case
from xai_core.metrics.intervals import student_mean
from xai_core.metrics.sameness import match_of
from xai_core.metrics.validity import LENGTH, QWK
from xai_core.projects.scorers.records import StoredRecords
from xai_core.scorers.settings import ScorerSettings
from xai_core.text.response import as_response

CUE, WORDS = "w7", judges.words_of(30)
TEXT = " ".join(WORDS)
NOISY = {
    "pure noise": judges.pure_noise(),
    "rarely flipping": judges.rarely_flipping(),
    "rarely flipping, planted": judges.rarely_flipping(cue=CUE),
    "planted": judges.planted(cue=CUE),
}


def quietly(*arguments, **options):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return explain(*arguments, unit="word", **options)


def _outcome(judge, named, clear):
    """`false` is the false share of the findings, which with no true effect is 0 or 1."""
    wrong = [
        name for name, sure in zip(named, clear, strict=True) if sure and not judge.sum_of(name)
    ]
    found = {"false": len(wrong) / max(1, sum(clear))}
    return found | ({"found": bool(clear[named.index(CUE)])} if set(judge.weights) == {CUE} else {})


def heatmap(judge, seed, method, words=WORDS, budget=None):
    e = quietly(" ".join(words), judge.scorer(seed), method, budget=budget, seed=seed)
    found = _outcome(judge, words, e.clear.tolist()) | {"calls": e.calls}
    if method != "lime":
        truth = (judge.leave_one_out if method == "leave_one_out" else judge.shapley)(words)
        errors, matter = e.values - truth, np.abs(truth) >= max(np.abs(truth).max() / 2, 1e-9)
        holds = np.abs(errors) <= e.margins + 1e-9
        found |= {"covered": holds.mean(), "width": 2 * e.margins.mean()}
        found |= {"squared error": np.mean(errors**2)}
        found |= {"covered, main words": holds[matter].mean()} if matter.any() else {}
    return found


def verdict(judge, seed, method="kernel_shap"):
    scorer = judge.scorer(seed)
    beats = faithfulness(quietly(TEXT, scorer, method, seed=seed), scorer, seed=seed).beats_chance
    return {"found" if judge.weights else "false": bool(beats)}


def pairs(judge, seed):
    scorer = judge.scorer(seed)
    e = quietly(" ".join(WORDS[:10]), scorer, "leave_one_out", repeats=1, seed=seed)
    return {"false": any(interactions(e, scorer).clear)}


def strike(judge, seed):
    scorer = judge.scorer(seed)
    e = quietly(" ".join(WORDS[:8]), scorer, "leave_one_out", repeats=1)
    other = int(np.argmax(np.abs(e.values[:7])))
    idle, cue = (
        rescore(e, scorer, as_response(" ".join(np.delete(WORDS[:8], i)))) for i in (other, 7)
    )
    truth = -judge.leave_one_out(WORDS[:8])[7]
    found = {
        "false": abs(idle.change) > idle.margin,
        "covered": abs(cue.change - truth) <= cue.margin,
    }
    return found | ({"found": -cue.change > cue.margin} if judge.weights else {})


@cache
def cohort(size, words, seed):
    """Words as common as in real text, and the cue in every third answer."""
    rng, vocabulary = np.random.default_rng(seed), [w for w in judges.words_of(600) if w != CUE]
    chances = 1 / np.arange(3, len(vocabulary) + 3)
    drawn = rng.choice(vocabulary, (size, words), p=chances / chances.sum()).astype(object)
    drawn[::3, words // 2] = CUE
    return [as_response(" ".join(row) + ".") for row in drawn]


def _dimension(number=0, item="Q0", name="Care"):
    live = frozenset({None})
    return ItemDimension(number, item, name, (1, 5), 1, None, None, live, live)


def _run(task, scorer, cases, kind):
    batch = Batch(task, _dimension(), ScorerSettings(), None, cases)
    return [kind.from_json(done.body) for done in task.perform(batch, scorer)]


def explained_cohort(judge, seed):
    """Whether a cohort's rankings by leave-one-out beat chance."""
    scorer = judge.scorer(seed)
    spec = explaining("leave_one_out", "word")
    cases = [Case(spec, number, text) for number, text in enumerate(cohort(18, 30, seed))]
    heatmaps = _run(ExplanationTask(), scorer, cases, Explanation)
    ranked = [
        case._replace(spec=deleting("leave_one_out", "word"), given=Ranking(e.spans, e.values))
        for case, e in zip(cases, heatmaps, strict=True)
    ]
    checks = _run(DeletionTask(), scorer, ranked, DeletionCheck)
    beats = student_mean([check.comprehensiveness - check.chance for check in checks]).low > 0
    return {"found" if judge.weights else "false": beats}


def _interview(dimensions, ratings, groups, rng):
    """Everyone in `groups` answers every item, at a random length."""
    names = dict.fromkeys(dimension.item for dimension in dimensions)
    items = [
        Item(number, name, 1, (), True, tuple(d for d in dimensions if d.item == name))
        for number, name in enumerate(names)
    ]
    saved = [
        SavedResponse(
            number, person, item, 1, True, as_response("w " * rng.integers(20, 200)), None
        )
        for number, (person, item) in enumerate(product(groups.index, names), 1)
    ]
    return Interview(
        0, "", "", "", items, [], responses_table(saved), ratings_table(ratings), groups
    )


def _imported(interview, column):
    return evidence_from(interview, column, interview.dimensions, StoredRecords(0))


def cohort_flags(judge, seed, size=60):
    """Where the judge has a cue, the first of three groups uses it and raters do not reward it."""
    scorer = judge.scorer(seed)
    rng = np.random.default_rng(seed)
    texts = cohort(size, 20, seed)
    runs = np.array([[o[0] for o in scorer.outcomes([(t, n) for t in texts])] for n in range(3)])
    without_cue = runs[2] - [judge.sum_of(text[0].text) for text in texts]
    raters = np.clip(np.round(without_cue + rng.normal(0, 0.5, size)), 1, 5)
    people = [f"c{n}" for n in range(size)]
    ratings = [
        StoredRating(person, 0, kind, kind, score, None, False)
        for kind, scores in {"outside": runs[0], "rater": raters}.items()
        for person, score in zip(people, scores, strict=True)
    ]
    groups = pd.DataFrame({"site": [str(n % 3) for n in range(size)]}, people)
    evidence = _imported(_interview([_dimension()], ratings, groups, rng), "outside")
    flagged = [each.subject for each in Groups().findings(evidence) if each.state == "flag"]
    return {
        "group difference": any(subject.endswith("against the raters") for subject in flagged),
        "impact ratio": any("," not in subject for subject in flagged),
        "length": "Length" in agreement_table(evidence)["flags"][0],
        "another scorer": match_of(runs, range(size)).p_value <= LEVEL,
    }


def self_comparison(judge, seed, size=60):
    """Two runs of one judge, on two items and two dimensions, with a rater and groups."""
    scorer, rng, names = judge.scorer(seed), np.random.default_rng(seed), ["Care", "Speed"]
    texts, rows = cohort(4 * size, 20, seed), []
    for run, kind in enumerate(["outside", "outside", "rater"]):
        for n, (score,) in enumerate(scorer.outcomes([(text, run) for text in texts])):
            rows.append(StoredRating(f"c{n // 4}", n % 4, str(run), kind, score, None, False))
    dimensions = [_dimension(n, f"Q{n // 2}", names[n % 2]) for n in range(4)]
    people = [f"c{n}" for n in range(size)]
    groups = pd.DataFrame({"site": rng.choice(["North", "South"], size)}, people)
    interview = _interview(dimensions, rows, groups, rng)
    (comparison,) = comparisons(_imported(interview, "0"), _imported(interview, "1"))
    claimed = [
        *(cell.score for cell in comparison.cells),
        *(cell.agreement[measure] for cell in comparison.pooled for measure in (QWK, LENGTH)),
        *comparison.groups.values(),
    ]
    shifts = [cell.score.difference for cell in comparison.cells]
    return {
        "false": any(change.is_beyond_chance for change in claimed),
        "covered": np.mean([not shift.excludes_zero for shift in shifts]),
    }


def rates(claim, seeds, *arguments, **options):
    judge, *more = arguments
    outcomes = [claim(judge, seed, *more, **options) for seed in seeds]
    names = dict.fromkeys(name for outcome in outcomes for name in outcome)
    return {name: float(np.mean([o[name] for o in outcomes if name in o])) for name in names}
