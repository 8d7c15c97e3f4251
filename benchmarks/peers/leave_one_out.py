"""Leave-one-out on a decoder, against Captum."""

from functools import partial

import numpy as np
from captum.attr import FeatureAblation

from benchmarks.peers import cases
from benchmarks.peers.plain_model import PlainModel, timed
from xai_core import explain


def leave_one_out(model: str = cases.DECODER) -> None:
    scorer, words = cases.scorer_for(model), cases.FIFTY_WORDS.split()
    plain, reduced = PlainModel(scorer, words), scorer.info.precision == "bfloat16"
    ours, seconds = timed(lambda: explain(cases.FIFTY_WORDS, scorer, "leave_one_out", "word"))
    with plain.expected_scores() as scores:
        _, documented = timed(lambda: plain.llm_attribution(FeatureAblation))
    masks = np.vstack([np.ones(len(words), bool), ~np.eye(len(words), dtype=bool)])
    play = partial(plain.play, reduced=reduced)
    _, batched = timed(lambda: [play(batch) for batch in np.array_split(masks, 6)])
    r = np.corrcoef(ours.values, scores[0] - np.array(scores[1:]))[0, 1]
    print(f"{model}, {len(words)} words, {scorer.info.precision}: ours {seconds:.1f} s, r {r:.5f}")
    for name, theirs in (("LLMAttribution", documented), ("batched", batched)):
        print(f"  {name}: {theirs:.1f} s, {theirs / seconds:.1f} times ours")
