"""A production-like judge: one prompt, five competencies, JSON with reasons, and a true bill."""

import json
import re
import threading

import numpy as np
import pandas as pd

from tests.support.draws import Draws
from tests.support.scripted_server import reply

CUES = {
    "Communication": "explained",
    "Written communication": "drafted",
    "Teamwork": "shared",
    "Planning": "scheduled",
    "Resilience": "persisted",
}
RUBRIC = "\n\n".join(
    f"{name}\n5 = Has often {cue} things.\n1 = Has never {cue} anything."
    for name, cue in CUES.items()
)
SYSTEM = "You assess interviews.\n{rubric}"
PROMPT = 'Reply as {"competencies": [...]}.\nAnswer: <{response}>'
_FILLER = "we met on the site and talked over a plan for that week with all others there".split()


def answers(candidates, items=1, words=200, seed=0):
    rng = np.random.default_rng(seed)

    def text(number):
        cues = [cue for cue in CUES.values() for _ in range(rng.integers(5))]
        return " ".join(
            [*rng.permutation([*cues, *rng.choice(_FILLER, words - len(cues))]), number]
        )

    return pd.DataFrame(
        {"candidate": f"C{c:03}", "item": f"Q{q}", "answer": text(f"{c}.{q}")}
        for c in range(candidates)
        for q in range(1, items + 1)
    )


def true_score(text, name):
    return min(5, 1 + text.count(CUES[name]))


def answer_in(body):
    return re.search("<(.*)>", "".join(m["content"] for m in body["messages"]), re.S)[1]


class JsonJudge:
    """A script for a ScriptedServer. `slips` is how often a score is a point off."""

    def __init__(self, slips=0.0, seed=0):
        self.slips, self.model, self.fingerprint, self.tokens = slips, "judge-1", "fp_a", 0
        self._draws, self._lock = Draws(seed), threading.Lock()

    def scores(self, text):
        chances = [self.slips / 2, 1 - self.slips, self.slips / 2]
        slips = self._draws.of(text).choice([-1, 0, 1], 5, p=chances)
        return {
            n: int(np.clip(true_score(text, n) + s, 1, 5)) for n, s in zip(CUES, slips, strict=True)
        }

    def __call__(self, body):
        rated = [
            {
                "name": name,
                "reason": f"An overall score of 5 needs more {CUES[name]}.",
                "score": score,
            }
            for name, score in self.scores(answer_in(body)).items()
        ]
        text = json.dumps({"competencies": rated, "overall_score": 3})
        sent, received = len(json.dumps(body["messages"])) // 4, len(text) // 4
        with self._lock:
            self.tokens += sent + received
        usage = {"prompt_tokens": sent, "completion_tokens": received}
        return reply(text, model=self.model, system_fingerprint=self.fingerprint, usage=usage)
