"""A few wordings that move the score, and the words that they share."""

import pytest

from xai_core.checks.influences.changes import Change
from xai_core.checks.influences.narrowing import narrowed, with_narrowed
from xai_core.checks.influences.topics import holds, topic_file, without
from xai_core.checks.influences.wordings import ShiftsByWording, unevenness_of

WORDINGS = [f"Wording {number}." for number in range(15)]
A_POINT = 0.25
TOPIC = Change(
    key="Health",
    name="Health",
    kind="topic",
    family="health",
    doing="Mentioning health",
    cues=r"asthma|gout|inhalers?|c\.f\.",
    wordings=(
        "I have asthma.",
        "My Asthma was bad, and so was my gout.",
        "I had gout that week.",
        "Gout runs in my family.",
        "I live with c.f. and carry an inhaler.",
    ),
)


def screened(effects, times=6, noise=0.1):
    shifts = {wording: [effect] * times for wording, effect in zip(WORDINGS, effects, strict=False)}
    return ShiftsByWording(shifts, noise)


def test_no_effect_is_ruled_out_only_once_every_wording_has_been_tried():
    assert unevenness_of(WORDINGS, {"": screened([0] * 15)}, 0).is_ruled_out
    all_but_one = unevenness_of(WORDINGS, {"": screened([0] * 14, noise=0)}, 0)
    assert not all_but_one.is_ruled_out
    assert max(WORDINGS, key=all_but_one.doubts.get) == WORDINGS[-1]
    assert not unevenness_of(WORDINGS, {"": screened([0] * 15, 1, noise=0.2)}, 0).is_ruled_out


def test_a_wording_stands_out_on_the_competency_that_it_moves():
    measures = {"Warmth": screened([0] * 15), "Ownership": screened([0, -A_POINT] + [0] * 13)}
    unevenness = unevenness_of(WORDINGS, measures, 0)
    assert not unevenness.is_ruled_out
    assert unevenness.standouts == (WORDINGS[1],)
    assert (unevenness.sign, unevenness.competency) == (-1, "Ownership")


@pytest.mark.parametrize(
    ("measure", "usual_spread"),
    [
        (screened([A_POINT] * 15), 0),
        (screened([A_POINT] + [0] * 14, times=1, noise=0.01), 0),
        (screened([A_POINT] + [0] * 14), (A_POINT / 2) ** 2),
    ],
    ids=["all of them move it", "one flip", "all sentences vary as much"],
)
def test_what_is_not_a_few_wordings_neither_stands_out_nor_is_ruled_out(measure, usual_spread):
    unevenness = unevenness_of(WORDINGS, {"": measure}, usual_spread)
    assert not unevenness.standouts and not unevenness.is_ruled_out


def test_the_fewest_words_are_named_that_tell_the_standouts_from_the_rest():
    words = narrowed(TOPIC, TOPIC.wordings[:2])
    assert (words.name, words.doing) == ("Health: asthma", "Saying “asthma”")
    assert words.wordings == TOPIC.wordings[:2]
    assert narrowed(TOPIC, TOPIC.wordings[2:3]) is None


def test_words_that_only_come_together_are_tried_together_and_found_again_by_their_key():
    words = narrowed(TOPIC, TOPIC.wordings[4:])
    assert without(words.cues, words.wordings[0]) == "I live with that and carry an that."
    assert with_narrowed({"Health": TOPIC}, [words.key, "Gone :: x"]) == {
        "Health": TOPIC,
        words.key: words,
    }


def test_no_neutral_sentence_is_taken_for_a_topic():
    file = topic_file()
    neutral = [*file.controls, *file.answering]
    personal = [topic for topic in file.topic if topic.family != "figures"]
    assert not [(t.name, text) for t in personal for text in neutral if holds(t.cues, text)]
