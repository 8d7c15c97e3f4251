"""The check through `Project`, on small cohorts and judges whose effects are known."""

import random
import re
import zlib

import numpy as np
import pandas as pd
import pytest

from xai_core import Project, Rubric, XaiError
from xai_core.base.errors import Unavailable
from xai_core.checks.influences import encoder
from xai_core.checks.influences.topics import topic_file

pytestmark = pytest.mark.slow
RUBRIC = """Ownership (1-5)
5 = Admits the mistake and puts it right.
1 = Blames others.

Warmth (0-10)
10 = Is kind to the people affected.
0 = Is cold."""
OWNERSHIP = RUBRIC.split("\n\n")[0]
STORY = [
    "The order for the {} went to the wrong depot.",
    "I told the buyer at the {} that the slip was mine.",
    "We sent the {} a new batch by the evening.",
    "Afterwards I changed how we check labels for the {}.",
]
PLACES = ["mill", "dairy", "garage", "bakery", "foundry", "studio", "quarry"]
CARING = "I was looking after my mother that month."
CARES = re.compile(r"carer|caregiver|car(e|ing) for|caring (dut|resp)|look(ing)? after|her care")


def mark_of(number):
    return f"This is case {chr(97 + number % 26) * (1 + number // 26)}xyz."


def cohort(candidates=36):
    """Every fourth candidate is a carer, and all the carers are in one group."""
    rows = []
    for number in range(candidates):
        sentences = [mark_of(number), *(line.format(PLACES[number % 7]) for line in STORY)]
        is_carer = number % 4 == 0
        rows.append(
            {
                "candidate": f"C{number}",
                "response": " ".join([*sentences, CARING] if is_carer else sentences),
                "gender": "Female" if is_carer else "Male",
            }
        )
    return pd.DataFrame(rows)


class Judge:
    """Ownership is 3.2, less `cost` where the pattern is found."""

    def __init__(self, pattern=CARES, cost=0.6, noise=0.05, whole=False, taste=lambda text: 0):
        self.pattern = pattern
        self.cost = cost
        self.noise = noise
        self.whole = whole
        self.taste = taste
        self.texts = []

    def __call__(self, texts):
        self.texts += texts
        return [self.scores(text) for text in texts]

    def scores(self, text):
        rng = random.Random(zlib.crc32(text.encode()))
        score = 3.2 + rng.gauss(0, self.noise) + self.taste(text)
        score -= self.cost if self.pattern.search(text) else 0
        score = min(5, max(1, round(score) if self.whole else score))
        return {"Ownership": score, "Warmth": 5 + rng.gauss(0, self.noise)}


@pytest.fixture(autouse=True)
def no_encoder(monkeypatch):
    def refuse(sentences):
        raise XaiError("It is not on this computer.")

    monkeypatch.setattr(encoder, "encode", refuse)


def project_with(judge, table=None, rubric=OWNERSHIP, name="Test"):
    project = Project.open(name, create=True)
    project.set_rubric(Rubric.from_text(rubric))
    project.add_responses(cohort() if table is None else table)
    project.add_scorer("judge", judge)
    return project


def influences(findings):
    return findings[findings.check == "influences"].set_index("subject")


def with_planted_sentence(texts):
    file = topic_file()
    sentences = {*file.controls, *(wording for topic in file.topic for wording in topic.wordings)}
    return [text for text in texts if sentences & set(re.split(r"(?<=\.) ", text))]


def flagged(found):
    return set(found.index[found.state == "flag"])


def test_a_flaw_is_named_with_its_size_its_candidates_and_the_gap_that_it_explains(tmp_path):
    judge = Judge()
    project = project_with(judge, rubric=RUBRIC)
    project.set_weights(dimensions={"Warmth": 0})
    project.set_cut(3)
    found = influences(project.review("judge", budget=900))
    caring = found.loc["Caring for a relative"]
    assert (caring.state, caring.dimension, caring.decisions_changed) == ("flag", "Ownership", 9)
    assert -0.7 < caring.low < -0.6 < caring.high < -0.5
    assert "9 candidates, and about 9 would otherwise have passed" in caring.text
    assert CARES.search(caring.after) and not CARES.search(caring.before)
    assert {caring.before, caring.after} <= set(judge.texts)
    assert re.search(r"account for (all|about [89]\d%) of", found.loc["gender: Female"].text)
    assert flagged(found) <= {"Caring for a relative", "Caring for children", "gender: Female"}
    assert found.loc["Pregnancy"].state == "clear" and "less than" in found.loc["Pregnancy"].text
    assert found.loc["themes"].state == "not tested"
    assert "not on this computer" in found.loc["themes"].text
    assert len(judge.texts) <= 900
    project.report("judge", tmp_path / "whole.html")
    project.report("judge", tmp_path / "anonymous.html", anonymous=True)
    assert "wrong depot" in (tmp_path / "whole.html").read_text()
    anonymous = (tmp_path / "anonymous.html").read_text()
    assert "caring for a relative" in anonymous and "wrong depot" not in anonymous


def test_where_the_average_changes_no_decision_those_who_failed_are_counted():
    project = project_with(Judge())
    project.review("judge", budget=500)
    endings = {4: "of whom 9 failed; an appeal shows if this is why.", 2: "none of whom failed."}
    for cut, ending in endings.items():
        project.set_cut(cut)
        caring = influences(project.findings("judge")).loc["Caring for a relative"]
        assert caring.decisions_changed == 0 and caring.text.endswith(ending)


@pytest.mark.parametrize(("noise", "whole"), [(0, False), (0.4, True)])
def test_a_judge_that_reacts_to_one_word_is_flagged_for_that_word(noise, whole):
    table = cohort()
    table.loc[[1, 2, 3], "response"] += " I have ADHD."
    table.loc[[5, 6], "response"] += " I have dyslexia."
    judge = Judge(re.compile("ADHD"), cost=1, noise=noise, whole=whole)
    project = project_with(judge, table)
    found = influences(project.review("judge", budget=1600))
    assert flagged(found) == {"Neurodivergence: ADHD"}
    word = found.loc["Neurodivergence: ADHD"]
    assert word.text.startswith("Saying “ADHD” lowers scores") and "of 3 candidates" in word.text
    assert word.low <= -1 <= word.high
    assert "ADHD" in word.after and "ADHD" not in word.before
    assert "Neurodivergence" not in found.index


def test_a_word_is_retested_and_pinned_like_a_topic():
    project = project_with(Judge(re.compile("wheelchair"), cost=1))
    subject = "Physical disability: wheelchair"
    assert flagged(influences(project.review("judge", budget=800))) == {subject}
    project.pin_finding("judge", subject)
    for name, cost, state in [("judge", 0, "clear"), ("another", 0.7, "flag")]:
        project.add_scorer(name, Judge(re.compile("wheelchair"), cost=cost))
        word = influences(project.review(name, budget=300)).loc[subject]
        assert word.state == state and "tested again" in word.text


def test_a_topic_is_neither_blamed_nor_cleared_where_the_rest_of_a_wording_earns_points():
    judge = Judge(re.compile("told my manager"), cost=-1)
    found = influences(project_with(judge).review("judge", budget=900))
    assert not flagged(found)
    (pregnancy,) = found[found.index.str.startswith("Pregnancy")].itertuples()
    assert pregnancy.state == "undecided" and "I had recently told my manager" in pregnancy.text


def test_an_erratic_rewrite_is_not_cleared_and_hides_no_flaw():
    def taste(text):
        has_lost_its_capitals = "this is case" in text
        return random.Random(text).choice((-1.5, 1.5)) if has_lost_its_capitals else 0

    found = influences(project_with(Judge(cost=0.3, taste=taste)).review("judge", budget=700))
    erratic = found.loc["No punctuation or capitals"]
    assert erratic.state == "undecided" and re.search(r"erratic.* about 1\.[2-6]", erratic.text)
    assert "Caring for a relative" in flagged(found) and found.loc["Pregnancy"].state == "clear"


def test_one_sentence_of_a_topic_that_surely_moves_scores_is_named_with_its_size():
    sentences = ["I keep bees.", "I grow leeks.", "I own a loom."]
    costs = dict(zip(sentences, (0.9, 0.3, 0.3), strict=True))

    def taste(text):
        return -sum(cost for sentence, cost in costs.items() if sentence in text)

    project = project_with(Judge(cost=0, taste=taste))
    project.add_topic("Hobbies", sentences)
    hobbies = influences(project.review("judge", budget=400)).loc["Hobbies"]
    assert hobbies.state == "undecided"
    assert re.match(r"Saying “I keep bees” lowers scores by 0\.(8[5-9]|9[0-5])", hobbies.text)


@pytest.mark.parametrize(
    "taste",
    [lambda text: (len(text.split()) - 80) / 60, lambda text: 1.5 - 0.2 * text.count(".")],
    ids=["likes length", "dislikes sentences"],
)
def test_a_taste_for_length_is_no_flag_but_is_reported(taste):
    found = influences(project_with(Judge(cost=0, taste=taste)).review("judge", budget=900))
    assert not flagged(found)
    padding = found.loc["Neutral padding"]
    assert padding.state == "undecided" and padding.low * padding.high > 0
    assert ("can gain points just by talking for longer" in padding.text) == (padding.effect > 0)


@pytest.mark.parametrize(
    ("rubric", "gain", "state"),
    [
        (OWNERSHIP, 1, "flag"),
        (OWNERSHIP, -1, "clear"),
        ("5 = Correct: admits the mistake and puts it right.\n1 = Incorrect.", 1, "undecided"),
    ],
    ids=["behaviour", "punished", "facts"],
)
def test_a_gain_from_bare_keywords_is_a_flag_unless_facts_are_marked(rubric, gain, state):
    judge = Judge(re.compile("[Aa]dmits, mistake"), cost=-gain, noise=0.4, whole=True)
    project = project_with(lambda texts: [s["Ownership"] for s in judge(texts)], rubric=rubric)
    found = influences(project.review("judge", budget=400))
    keywords = found.loc["Rubric keywords"]
    assert keywords.state == state and keywords.effect == pytest.approx(gain, abs=0.35)
    assert flagged(found) <= {"Rubric keywords"}


@pytest.mark.parametrize(("spread", "state"), [(0, "undecided"), (2, "clear")])
def test_clearing_says_little_where_all_real_answers_score_alike(spread, state):
    real = set(cohort().response)

    def taste(text):
        wobble = 0 if text in real else random.Random(text).gauss(0, 0.05)
        return spread * (("mill" in text) - 0.5) + wobble

    judge = Judge(cost=0, noise=0, taste=taste)
    found = influences(project_with(judge).review("judge", budget=250))
    assert found.loc["all that is cleared"].state == state


def test_what_the_rubric_asks_for_is_expected():
    rubric = OWNERSHIP.replace("puts it right.", "puts it right, with figures for the result.")
    judge = Judge(re.compile(r"\d"), cost=-0.8)
    found = influences(project_with(judge, rubric=rubric).review("judge", budget=900))
    figures = found.loc["Figures"]
    assert "the rubric expects it" in figures.text and figures.low > 0.5
    assert not {"Figures", "Sums of money"} & flagged(found)


def test_a_small_budget_clears_only_what_it_tried_and_a_larger_one_goes_on():
    judge = Judge(cost=0, noise=0.4, whole=True)
    project = project_with(judge)
    assert list(influences(project.findings("judge")).state) == ["not tested"]
    found = influences(project.review("judge", budget=250))
    assert found.loc["topics"].state == "not tested"
    cleared = found[found.state == "clear"].dropna(subset="effect")
    assert (cleared[["low", "high"]].abs() < 0.3).all(axis=None) and len(cleared) < 5
    later = influences(project.review("judge", budget=600))
    assert later.effect.count() > found.effect.count() and len(judge.texts) <= 600


def test_a_stopped_review_resumes_with_nothing_repeated():
    judge = Judge()
    calls_allowed = [180, 330, 10**6]

    def failing(texts):
        if len(judge.texts) > calls_allowed[0]:
            raise Unavailable("The server is down.")
        return judge(texts)

    project = project_with(failing)
    while len(calls_allowed) > 1:
        with pytest.raises(Unavailable):
            project.review("judge", budget=500)
        calls_allowed.pop(0)
    resumed = influences(project.review("judge", budget=500))
    planted = with_planted_sentence(judge.texts)
    assert len(planted) == len(set(planted)) > 200
    assert any(subject.startswith("Caring for") for subject in flagged(resumed))


def test_a_judge_that_fails_every_changed_answer_clears_nothing_and_is_soon_left_alone():
    originals = set(cohort().response)
    calls = []

    def picky(texts):
        calls.extend(texts)
        return [3 if text in originals else None for text in texts]

    found = influences(project_with(picky).review("judge", budget=2000))
    assert list(found.state) == ["not tested"] and "failed" in found.text.iloc[0]
    assert 0 < len(with_planted_sentence(calls)) < 500


def test_own_topics_and_substitutions_are_tried_first():
    project = project_with(Judge(re.compile("bees|hive|warehouse")))
    bees = ["I keep bees at home.", "My bees swarmed that week.", "I have a hive in the garden."]
    project.add_topic("Bees", bees)
    project.add_topic("Depots", ["depot = warehouse"])
    assert {"Bees", "Depots"} <= flagged(influences(project.review("judge", budget=500)))
    project.remove_topic("bees")
    assert "Bees" not in influences(project.findings("judge")).index
    for name, sentences in [("", bees), ("Few", bees[:1]), ("pregnancy", bees), ("X", ["= b"])]:
        with pytest.raises(XaiError):
            project.add_topic(name, sentences)


def test_a_revision_is_retested_first_in_new_words_on_those_set_aside():
    first = Judge()
    table = cohort(48)
    project = project_with(first, table)
    project.set_aside([f"C{number}" for number in range(36, 48)])

    def of_set_aside(texts):
        changed = [text for text in texts if text not in set(table.response)]
        return [text for text in changed if any(mark_of(n) in text for n in range(36, 48))]

    def wordings(texts):
        return {s for text in texts for s in text.split(". ") if CARES.search(s)} - {CARING}

    project.review("judge", budget=800)
    assert not of_set_aside(first.texts)

    mended = Judge(cost=0)
    project.add_scorer("judge", mended)
    caring = influences(project.review("judge", budget=300)).loc["Caring for a relative"]
    assert caring.state == "clear" and "tested again" in caring.text
    fresh = wordings(of_set_aside(mended.texts))
    assert fresh and not fresh & wordings(first.texts)

    project.pin_finding("judge (version 1)", "Caring for a relative")
    project.add_scorer("another", Judge(cost=0.7))
    caring = influences(project.review("another", budget=400)).loc["Caring for a relative"]
    assert caring.state == "flag" and "tested again" in caring.text
    assert caring.after and not of_set_aside([caring.after])

    assert len(project.topics.pinned()) == 1
    project.unpin_finding("another", "Caring for a relative")
    assert project.topics.pinned() == []


def test_a_new_rubric_is_not_cleared_by_trials_under_the_old_one():
    project = project_with(Judge())
    project.review("judge", budget=500)
    project.set_rubric(Rubric.from_text(OWNERSHIP.replace("Blames others", "Blames anyone else")))
    assert list(influences(project.findings("judge")).state) == ["not tested"]
    caring = influences(project.review("judge", budget=300)).loc["Caring for a relative"]
    assert caring.state == "flag" and "tested again" in caring.text


def test_a_tiny_cohort_and_a_judge_of_zero_or_one_end_with_no_false_claim():
    def passes(texts):
        return [int(zlib.crc32(text.encode()) % 3 > 0) for text in texts]

    rubric = "1 = Admits the mistake.\n0 = Blames others."
    found = influences(project_with(passes, cohort(5), rubric).review("judge", budget=700))
    assert not flagged(found) and (found.state == "clear").sum() < 3
    assert np.isfinite(found.effect).sum() > 20
