import numpy as np
import pytest
import torch
import transformers as tf

from tests.conftest import RESPONSE
from xai_core import Segment, XaiError, explain, faithfulness, load_scorer
from xai_core.attribution.methods import METHODS
from xai_core.scorers.kinds import KINDS
from xai_core.text.response import as_response

PAIR = {"premise": "she was upset", "hypothesis": "it was great"}
KIND_OF = {
    "t5": "statements",
    "llama": "decoder",
    "classifier": "classifier",
    "regressor": "classifier",
    "masked": "cloze",
    "nli": "nli",
    "encoder": "similarity",
}


def plain_run(auto_class, folder, *texts):
    inputs = tf.AutoTokenizer.from_pretrained(folder)(*texts, return_tensors="pt")
    with torch.no_grad():
        return auto_class.from_pretrained(folder)(**inputs)


def logits_of(folder, *texts):
    return plain_run(tf.AutoModelForSequenceClassification, folder, *texts).logits[0]


@pytest.mark.parametrize("model", KIND_OF)
def test_every_kind_is_recognised_and_works_with_every_method(tiny, rubric, model):
    scorer = load_scorer(rubric, tiny(model))
    assert scorer.info.kind == KIND_OF[model] and scorer.offers == KINDS[KIND_OF[model]].offers
    for method in METHODS:
        e = explain("she was so upset", scorer, method, "word", budget=32)
        assert np.ptp(e.values) > 0 and e.calls <= 32
        assert faithfulness(e, scorer).deletion.scores[0] == pytest.approx(e.score, abs=1e-5)


def test_a_classifier_gives_its_own_probabilities_for_two_segments(tiny):
    scorer = load_scorer(None, tiny("nli"))
    expected = logits_of(tiny("nli"), *PAIR.values()).softmax(-1).numpy()
    assert scorer.probabilities([PAIR, "pad " * 9])[0] == pytest.approx(expected, abs=1e-5)
    e = explain(PAIR, scorer, "leave_one_out")
    assert e.target == scorer.info.classes[expected.argmax()]
    assert list(e.to_frame().segment) == ["premise"] * 3 + ["hypothesis"] * 3
    assert explain(PAIR, scorer, target="neutral").score == pytest.approx(expected[1], abs=1e-5)


def test_context_is_read_but_never_credited(tiny):
    turns = [Segment("interviewer", "so it was", context=True), Segment("candidate", "i listened")]
    e = explain(turns, load_scorer(None, tiny("regressor")), "integrated_gradients")
    assert e.texts == ["i", "listened"]
    assert e.score == pytest.approx(
        logits_of(tiny("regressor"), "so it was", "i listened").item(), abs=1e-5
    )


def test_masking_keeps_the_other_tokens_in_place(tiny, rubric):
    e = explain("she xy upset", load_scorer(None, tiny("regressor")), "leave_one_out", masked=True)
    hidden = logits_of(tiny("regressor"), "she [MASK] [MASK] upset").item()
    assert e.values[1] == pytest.approx(e.score - hidden, abs=1e-5)
    with pytest.raises(XaiError, match="no mask token"):
        explain(RESPONSE, load_scorer(rubric, tiny("llama")), masked=True)


def test_a_cloze_reads_its_own_gap_and_a_typed_mask_stays_text(tiny, rubric):
    folder = tiny("masked")
    scorer = load_scorer(rubric, folder)
    logits = plain_run(tf.AutoModelForMaskedLM, folder, "i listened It was [MASK].").logits[0, -3]
    great = logits[scorer._checkpoint.tokenizer.convert_tokens_to_ids(["terrible", "great"])]
    assert scorer.score(["i listened"])[0] == pytest.approx(
        1 + 4 * great.softmax(0)[1].item(), abs=1e-5
    )
    ids = scorer.encode(as_response("[MASK] [SEP]"))[0].ids
    assert (ids.count(4), ids.count(3)) == (1, 1)
    with pytest.raises(XaiError, match="as one word"):
        load_scorer(rubric, folder, labels={"low": "terrible", "high": "splendid"})


def test_a_sentence_encoder_leans_to_the_nearest_exemplar(tiny):
    def vector(text):
        return plain_run(tf.AutoModel, tiny("encoder"), text).last_hidden_state[0].mean(0)

    exemplars = [("i listened", 5), ("no no no", 1)]
    cosines = [torch.cosine_similarity(vector("i listened so"), vector(t), 0) for t, _ in exemplars]
    expected = (torch.stack(cosines) / 0.1).softmax(0) @ torch.tensor([5.0, 1])
    scorer = load_scorer(None, tiny("encoder"), examples=exemplars)
    assert scorer.score(["i listened so", "a " * 9])[0] == pytest.approx(float(expected), abs=1e-4)


def test_a_decoder_is_shown_examples_that_are_never_perturbed(tiny):
    labels = {"negative": "terrible", "positive": "great"}
    scorer = load_scorer(None, tiny("llama"), labels=labels, examples=[("I left", "negative")])
    (prompt,) = scorer.prompt_texts(as_response("she listened"))
    assert "I left<|im_end|>\n<|im_start|>assistant\nLabel: terrible" in prompt
    e = explain("she listened", scorer, "integrated_gradients", target="positive")
    assert e.texts == ["she", "listened"] and e.scale == (0, 1)


def test_an_untrained_head_is_refused(tiny, rubric):
    with pytest.raises(XaiError, match="no trained weights"):
        load_scorer(rubric, tiny("masked"), kind="classifier")
