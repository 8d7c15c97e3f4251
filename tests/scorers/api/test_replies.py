import pandas as pd
import pytest

from xai_core import XaiError, explain
from xai_core.scorers.api.replies import find_score


@pytest.fixture(scope="module")
def calls(public_data):
    return pd.read_csv(public_data / "gpt35_replies/calls.csv")


def test_every_real_reply_parses(calls):
    assert len(calls) == 138
    assert [find_score(text, (0, 100)).value for text in calls.model_reply] == list(calls.score)


def test_the_published_heatmap_is_called_mostly_noise(calls):
    words = [f"w{i}" for i in range(calls.deleted_index.max() + 1)]
    runs = {index: iter(group.score) for index, group in calls.groupby("deleted_index")}

    def recorded(texts):
        gone = [[i for i, word in enumerate(words) if word not in t.split()] for t in texts]
        return [0 if len(g) > 1 else next(runs[g[0] if g else -1]) for g in gone]

    e = explain(" ".join(words), recorded, "leave_one_out", "word", repeats=3)
    by_text = calls.groupby("deleted_index").score
    assert e.values == pytest.approx(70 - by_text.mean()[1:].to_numpy())
    assert e.noise_sd == pytest.approx(by_text.var().mean() ** 0.5, rel=0.02)
    assert e.stderr[0] == pytest.approx(e.noise_sd * (2 / 3) ** 0.5, rel=0.02)
    assert "mostly noise" in e.warnings[0] and not e.exact


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("4", 4),
        ("**Score:** 3.5/5", 3.5),
        ("It meets 2 of the 3 criteria.\nFinal score: 4", 4),
        ('{"reason": "has 1 flaw", "score": 2}', 2),
        ("<think>Score: 1? No.</think>5", 5),
        ("I would rate this answer a 4 out of 5.", 4),
        ("Score (1-5): 2", 2),
        ("Difficulty: -1.25", -1.25),
    ],
)
def test_the_score_is_found_among_other_numbers(text, score):
    assert find_score(text, (-3, 5)).value == score


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "empty"),
        ("I'm sorry, but I can't give a score of 1 to 5.", "refused"),
        ("Score: 7", "off the scale"),
        ("Score: 4/10", "off the scale"),
        ("Score: 3-4", "no score"),
        ("The answer lists 3 steps.", "no score"),
        ("Care score: 2\nSpeed score: 4", "several scores"),
    ],
)
def test_a_reply_without_one_plain_score_is_a_failure(text, cause):
    with pytest.raises(XaiError, match=cause):
        find_score(text, (1, 5))
