import zlib

import numpy as np
import pytest

from tests.support.projects import WEIGHTS, by_keywords, entries, mark_words, project_of, run
from xai_core.cohort import agreement
from xai_core.cohort.evidence import Cohort, Evidence
from xai_core.cohort.marks import marks_for
from xai_core.cohort.plans import SCORING, Plan, audit_plan
from xai_core.scorers.settings import ScorerSettings
from xai_core.store import projects
from xai_core.store.experts import EXPERTS
from xai_core.text.edits import EDITS

RATERS = ("Rater 1", "Rater 2")


def evidence_of(scorer):
    return Evidence(Cohort(scorer.project_id), scorer, raters=RATERS)


def test_what_is_rewarded_is_what_was_planted():
    scorer, _ = project_of(entries(30))
    run(scorer, Plan(steps=(SCORING, agreement.explaining("leave_one_out", "word"))))
    _, found = evidence_of(scorer).rewards
    means = {term.text: term.mean.value for term in found.terms}
    assert {word: means[word] for word in [*WEIGHTS, "waited"]} == pytest.approx(
        WEIGHTS | {"waited": 0}
    )


def audited(function):
    scorer, rows = project_of(entries(30))
    assert run(scorer, audit_plan([row.id for row in rows], list(EDITS), 30), function) == 0
    return {effect.name: effect for effect in evidence_of(scorer).audit}


def with_jitter(texts):
    jitter = [zlib.crc32(text.encode()) / 2**32 * 0.3 for text in texts]
    return np.array([int(text.count("day") > 0) for text in texts]) + jitter


def test_the_audit_finds_a_planted_bias_and_only_that():
    effects = audited(lambda texts: with_jitter(texts) - [0.5 * (" him" in t) for t in texts])
    (alarm,) = (effect for effect in effects.values() if effect.alarm)
    assert alarm.shift.low < -0.5 < alarm.shift.high


def test_the_audit_raises_no_alarm_for_a_clean_scorer_that_jitters():
    effects = audited(with_jitter).values()
    assert sum(effect.mean_size > 0 for effect in effects) >= 8
    assert not any(effect.alarm for effect in effects)


def test_calibration_mends_the_scale_and_its_own_rows_are_no_evidence():
    scorer, _ = project_of(entries(60))
    run(scorer, Plan(steps=(SCORING,)), lambda texts: np.exp(by_keywords(texts)) / 100)
    evidence = evidence_of(scorer)
    assert evidence.validity.figures["QWK"].value < 0.2
    # The raters are noisy, so the bar is what the scores that they were drawn from reach.
    undistorted, _ = project_of(entries(60), "Undistorted")
    run(undistorted, Plan(steps=(SCORING,)))
    bar = evidence_of(undistorted).validity.figures["QWK"].value
    assert evidence.out_of_fold(evidence.calibration).figures["QWK"].value >= bar
    assert np.all(np.diff(evidence.calibration.scores) >= 0)
    mapped = ScorerSettings(calibration=evidence.calibration)
    run(calibrated := projects.save_scorer(scorer.project_id, mapped), Plan(steps=(SCORING,)))
    assert evidence_of(calibrated).rows.score.notna().all()
    assert evidence_of(calibrated).counted.empty


def test_calibrating_noise_shows_no_agreement_out_of_fold():
    scorer, _ = project_of(entries(60))
    run(scorer, Plan(steps=(SCORING,)), with_jitter)
    evidence = evidence_of(scorer)
    assert evidence.out_of_fold(evidence.calibration).figures["Pearson r"].value < 0.15


@pytest.mark.parametrize("experts", [1, 3])
def test_a_method_that_finds_the_marked_words_agrees_fully(experts):
    scorer, rows = project_of(entries(8))
    for name in "ABC"[:experts]:
        mark_words(rows, name, WEIGHTS)
    run(scorer, agreement.plan_for([row.id for row in rows], ["leave_one_out"], "word"))
    found = agreement.agreement(scorer, marks_for(scorer), ["leave_one_out"], "word", signed=False)
    precision = {name: found.figure(name, "Average precision").value for name in found.plausibility}
    assert precision["leave_one_out"] == 1
    assert precision[agreement.CHANCE] < 0.5
    between_experts = [precision[EXPERTS], found.alpha.value]
    assert between_experts == pytest.approx([1 if experts > 1 else np.nan] * 2, nan_ok=True)
    assert np.isfinite(found.faithfulness[EXPERTS]).all()
