import numpy as np
import pytest

from tests.conftest import RESPONSE
from xai_core import XaiError, explain, load_scorer
from xai_core.base.errors import ScoringError
from xai_core.scorers.calibrated import CalibratedScorer, calibrate
from xai_core.scorers.function import FunctionScorer
from xai_core.scorers.settings import Calibration
from xai_core.text.response import as_response

BENT = Calibration(outputs=(0, 2, 6), scores=(1, 3, 5), scale=(1, 5), held_out={})


def words(texts):
    if "broken" in texts:
        raise ValueError("no")
    return [len(text.split()) for text in texts]


def test_scores_follow_the_map_and_are_flat_past_its_end():
    scorer = CalibratedScorer(FunctionScorer(words), BENT)
    texts = ["a " * count for count in (0, 1, 2, 4, 9)]
    assert scorer.score(texts).tolist() == [1, 2, 3, 4, 5]
    assert scorer.info.scale == (1, 5)
    assert explain("a b c d", scorer, unit="word").values == pytest.approx([0.75] * 4)


def test_a_failure_is_never_mapped_to_a_score():
    scorer = CalibratedScorer(FunctionScorer(words), BENT)
    good, bad = scorer.outcomes([(as_response(text), 0) for text in ("a b", "broken")])
    assert good[0] == 3 and isinstance(bad, ScoringError)


def test_it_shows_its_models_attention_and_prompt_but_no_gradients(tiny, rubric):
    plain, mapped = (load_scorer(rubric, tiny("t5"), calibration=c) for c in (None, BENT))
    expected = np.interp(plain.score([RESPONSE]), BENT.outputs, BENT.scores)
    assert mapped.score([RESPONSE]) == pytest.approx(expected)
    attended = [explain(RESPONSE, scorer, "attention").values for scorer in (plain, mapped)]
    assert attended[0] == attended[1]
    assert RESPONSE in mapped.prompt_texts(as_response(RESPONSE))[0]
    with pytest.raises(XaiError, match="no gradients"):
        explain(RESPONSE, mapped, "integrated_gradients")


def test_a_map_worked_by_hand_and_a_held_out_score_that_ignores_its_own_rating():
    outputs, human = np.repeat([0.1, 0.2, 0.4, 0.9], 10), np.repeat([1.0, 3, 2, 5], 10)
    texts = [str(number) for number in range(40)]
    found = calibrate(outputs, human, texts, (1, 5))
    # The two middle groups are out of order, so they are pooled at their centre.
    assert found.outputs == pytest.approx([0.1, 0.3, 0.9])
    assert found.scores == pytest.approx([1, 2.5, 5])
    human[39] = 1
    assert calibrate(outputs, human, texts, (1, 5)).held_out["39"] == found.held_out["39"] == 5
