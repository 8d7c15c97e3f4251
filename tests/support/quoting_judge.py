"""A judge whose reasons quote what earned its score, what did not, and what was never said."""

import json
from typing import NamedTuple

import numpy as np

from tests.support.draws import Draws
from tests.support.json_judge import answer_in
from tests.support.scripted_server import reply

PROMPT = "Score it in JSON.\nAnswer: <{response}>"
_PARTS = [
    "rang wrote met asked showed thanked warned briefed".split(),
    "supplier manager nurse driver trainee client auditor porter".split(),
    "invoice rota ladder freezer contract delivery alarm budget".split(),
    ["that morning", "after lunch", "before closing", "on Monday", "twice", "in person"],
]


class Planted(NamedTuple):
    text: str
    # Sentences, by what the check should find of them.
    truth: dict[str, str]


def planted(seed, sentences=22):
    """Of about 200 words. Two cited sentences and an uncited one are worth a point each."""
    rng, said = np.random.default_rng(seed), {}
    while len(said) < sentences + 2:
        verb, who, what, when = (rng.choice(options) for options in _PARTS)
        said[verb, who, what] = f"I {verb} the {who} about the {what} {when}."
    every = list(said.values())
    kinds = ["not in the answer", "cited and it mattered", "cited, no effect"]
    truth = dict(zip(every, [*np.repeat(kinds, 2).tolist(), "mattered, not cited"], strict=False))
    return Planted(" ".join(rng.permutation(every[2:])), truth)


class QuotingJudge:
    """A script for a ScriptedServer. `noise` is the SD before rounding."""

    def __init__(self, cases, noise=0.0):
        self._truth = {s: kind for case in cases for s, kind in case.truth.items()}
        self._noise, self._draws = noise, Draws()

    def __call__(self, body):
        text = answer_in(body)
        earned = sum("mattered" in kind and s in text for s, kind in self._truth.items())
        noise = self._noise * self._draws.of(text).normal()
        score = int(np.clip(round(1.0 + earned + noise), 1, 5))
        first, *others = (s for s, kind in self._truth.items() if kind != "mattered, not cited")
        reason = " ".join(f'They say "{s.lower().rstrip(".")}".' for s in others)
        return reply(json.dumps({"reason": reason, "quotes": [first], "score": score}))


def sorted_right(case, table):
    found = dict(zip(table.quote.str.lower().str.rstrip("."), table.outcome, strict=True))
    truth = {s.lower().rstrip("."): kind for s, kind in case.truth.items()}
    return [found.get(quote) == truth.get(quote) for quote in found | truth]
