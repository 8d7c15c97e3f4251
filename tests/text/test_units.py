import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import AWKWARD
from xai_core.text.removal import Remover
from xai_core.text.response import as_response
from xai_core.text.units import SPLITTERS, Span, split, tiled_by_tokens

texts = st.text(max_size=80) | st.lists(st.sampled_from([*AWKWARD, "and ", ". "])).map("".join)


def pieces(text, unit):
    response = as_response(text)
    return [span.text_in(response) for span in split(response, unit)]


@given(texts, st.sampled_from(list(SPLITTERS)), st.randoms(use_true_random=False))
def test_units_cover_the_text_and_removal_keeps_just_the_chosen(text, unit, random):
    response = as_response(text)
    spans = split(response, unit)
    remover = Remover(response, spans)
    assert remover.keeping(np.ones(len(spans))) == response
    assert "".join("".join(pieces(text, unit)).split()) == "".join(text.split())
    mask = [random.random() < 0.5 for _ in spans]
    kept = "".join(piece for piece, keep in zip(pieces(text, unit), mask, strict=True) if keep)
    assert "".join(remover.keeping(mask)[0].text.split()) == "".join(kept.split())


@pytest.mark.parametrize(
    ("mask", "expected"),
    [
        ([0, 1, 1, 1], "b\n\nc d"),
        ([1, 0, 1, 1], "a\n\nc d"),
        ([1, 1, 1, 0], "a b\n\nc"),
        ([0] * 4, ""),
    ],
)
def test_removal_leaves_no_stray_space(mask, expected):
    response = as_response("a b\n\nc d")
    assert Remover(response, split(response, "word")).keeping(mask)[0].text == expected


def test_sentences_and_phrases():
    text = "Dr. Lee 😀 paid $5.50 at once, and then we left. It worked!\nNo stop here"
    assert pieces(text, "sentence") == [text[:47], "It worked!", "No stop here"]
    assert pieces(text, "phrase")[:2] == ["Dr. Lee 😀 paid $5.50 at once,", "and then we left."]


def test_a_transcript_without_punctuation_still_has_several_sentences():
    assert max(len(piece.split()) for piece in pieces("so we went on " * 50, "sentence")) <= 60


def test_a_character_split_over_tokens_is_one_unit():
    response = as_response("a😀e\u0301")
    tokens = [Span(0, 0, 1), Span(0, 1, 2), Span(0, 1, 2), Span(0, 2, 3), Span(0, 3, 4)]
    assert [s.text_in(response) for s in tiled_by_tokens(response, tokens)] == [
        "a",
        "😀",
        "e\u0301",
    ]
