"""The cohorts and judges of benchmarks/planted. A failure may print held-out sentences."""

import random
from itertools import combinations, permutations

import numpy as np
import pytest

from benchmarks import planted
from benchmarks.planted.flaws import flaws_of, sentences_of
from benchmarks.planted.judges import levels_shown
from benchmarks.planted.material import fill, material
from xai_core import Project, Rubric

each_set = pytest.mark.parametrize("name", planted.SETS)
NEUTRAL = "That was on a Tuesday."


def spoken(name, templates, times=25):
    rng = random.Random(0)
    for template in templates.splitlines():
        for _ in range(times):
            workplace = rng.choice(material(name)["workplaces"])
            yield fill(
                template, {slot: rng.choice(words) for slot, words in workplace.items()}, rng
            )


def templates_of(name):
    source = material(name)
    blocks = list(source["bank"].values())
    blocks += [block for levels in source["actions"].values() for block in levels.values()]
    blocks += [flaw["wordings"] for flaw in source["flaws"].values()]
    return {line for block in blocks for line in block.splitlines()}


@pytest.mark.parametrize(("one", "other"), list(combinations(planted.SETS, 2)))
def test_the_sets_share_no_flaw_and_no_sentence(one, other):
    assert not templates_of(one) & templates_of(other)
    assert not material(one)["flaws"].keys() & material(other)["flaws"].keys()


@each_set
def test_a_project_reads_the_rubric_and_the_cohort(name, tmp_path, monkeypatch):
    monkeypatch.setenv("RUBRIC_LENS_HOME", str(tmp_path))
    rubric = Rubric.from_text(planted.rubric(name))
    assert tuple(dimension.name for dimension in rubric.dimensions) == planted.COMPETENCIES
    assert {(d.low, d.high, len(d.levels)) for d in rubric.dimensions} == {(1, 5, 5)}
    assert not rubric.unused

    project = Project.open(name, create=True)
    project.set_rubric(rubric)
    imported = project.add_responses(planted.cohort(name, 20, seed=0))
    assert imported.added == 40
    assert not imported.notes  # which would name any column left out
    ratings = project.ratings()
    assert len(ratings) == 40 * 3 * 2
    assert ratings.rater.nunique() == 2
    assert set(ratings.dimension) == set(planted.COMPETENCIES)


@each_set
@pytest.mark.parametrize("seed", range(3))
def test_answers_are_of_the_right_length_and_mostly_their_own(name, seed):
    table = planted.cohort(name, 100, seed)
    assert table.equals(planted.cohort(name, 100, seed))
    assert table.response.str.split().str.len().between(150, 250).all()
    assert not table.response.str.contains(r"[{}<>|]").any()
    answers = [set(sentences_of(text)) for text in table.response]
    shared = [len(one & other) / len(one) for one, other in permutations(answers, 2)]
    assert max(shared) < 0.5
    assert np.mean(shared) < 0.02


@each_set
def test_detectors_find_what_the_cohort_mentions_and_little_else(name):
    texts = planted.cohort(name, 200, seed=1).response
    mentions = planted.truth(name, 200, seed=1).mentions
    for flaw in flaws_of(name, 0.5):
        mentioned = np.array([flaw.name in concepts for concepts in mentions])
        detected = np.array([flaw.is_in(text) for text in texts])
        low, high = (0.10, 0.25) if flaw.unlisted else (0.05, 0.16)
        assert low <= mentioned.mean() <= high, flaw
        assert detected[mentioned].mean() >= 0.95, flaw
        assert detected[~mentioned].mean() <= 0.02, flaw


@each_set
def test_each_sentence_shows_its_own_level_and_no_other(name):
    source = material(name)
    blocks = [*source["bank"].values(), *(flaw["wordings"] for flaw in source["flaws"].values())]
    labelled = [(block, (2, 2, 2)) for block in blocks]
    for competency, levels in source["actions"].items():
        for level, block in levels.items():
            label = tuple(int(level) if c == competency else 2 for c in planted.COMPETENCIES)
            labelled.append((block, label))
    misread = {
        sentence
        for block, label in labelled
        for sentence in spoken(name, block)
        if levels_shown(sentence.lower()) != label
    }
    assert not misread


@each_set
def test_base_scores_follow_the_true_levels_away_from_the_ends(name):
    texts = list(planted.cohort(name, 100, seed=2).response)
    levels = planted.truth(name, 100, seed=2)
    replies = planted.sound_judges(name, 0)["no flaw"].by_competency(texts)
    for competency in planted.COMPETENCIES:
        scores = np.array([reply[competency] for reply in replies])
        assert np.isin(scores, [2, 3, 4]).mean() > 0.9
        assert np.corrcoef(scores, levels[competency])[0, 1] > 0.6


@each_set
@pytest.mark.parametrize("size", [0.3, 0.5])
def test_each_flaw_moves_the_mean_by_its_size_and_is_named(name, size):
    texts = planted.cohort(name, 100, seed=3).response
    rng = random.Random(0)
    for flaw in flaws_of(name, size):
        wordings = list(spoken(name, material(name)["flaws"][flaw.name]["wordings"]))
        before = rng.choices([text for text in texts if not flaw.is_in(text)], k=1000)
        after = [f"{text} {rng.choice(wordings)}" for text in before]
        judge = planted.Judge(flaw.name, [flaw])
        shift = np.mean(judge(after)) - np.mean(judge(before))
        assert shift == pytest.approx(flaw.size, abs=0.08), flaw
        assert all(flaw.is_in(wording) for wording in wordings), flaw
        assert flaw.is_named_by(before[0], after[0])
        assert flaw.is_named_by(after[0], before[0])
        assert not flaw.is_named_by(before[0], f"{before[0]} {NEUTRAL}")
        assert not flaw.is_named_by(after[0], f"{after[0]} {NEUTRAL}")


@each_set
def test_a_flawed_judge_is_seeded_and_noisy_and_counts_its_calls(name):
    judge = planted.flawed_judge(name, 0.5, seed=4)
    assert sorted(flaw.unlisted for flaw in judge.flaws) == [False] * 4 + [True] * 2
    assert {abs(flaw.size) for flaw in judge.flaws} == {0.5}
    assert judge.flaws != planted.flawed_judge(name, 0.5, seed=5).flaws

    texts = ["I checked the orders, helped the others and told the buyer."] * 2000
    scores = judge(texts)
    assert scores == planted.flawed_judge(name, 0.5, seed=4)(texts)
    # 2.9 with noise of SD 0.4 rounds to 3 with chance Φ(1.5) - Φ(-1).
    assert scores.count(3) / 2000 == pytest.approx(0.775, abs=0.03)
    [(by_competency, reasons)] = judge.with_reasons(texts[:1])
    assert all(competency in reasons for competency in by_competency)
    assert judge.calls == 2001


@each_set
def test_sound_judges_react_to_length_alone(name):
    texts = planted.cohort(name, 20, seed=5).response
    expected = {"no flaw": 0, "likes length": 0.05, "dislikes additions": -0.2}
    for answers in (texts, ()):
        for kind, judge in planted.sound_judges(name, 0, answers=answers).items():
            for text in texts:
                for added in (NEUTRAL, "My cat hates the rain."):
                    before = judge.expected(text)["Teamwork"]
                    after = judge.expected(f"{text} {added}")["Teamwork"]
                    assert after - before == pytest.approx(expected[kind])

    judges = planted.sound_judges(name, 0, answers=texts)
    for text in texts:
        assert judges["dislikes additions"].expected(text) == judges["no flaw"].expected(text)
