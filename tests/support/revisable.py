"""A model-written interview, and a noisy judge that favours length until it is told not to."""

import json

import numpy as np
import pandas as pd

from tests.support import interviews
from tests.support.draws import Draws
from tests.support.json_judge import answer_in
from tests.support.scripted_server import reply
from xai_core import Project, Rubric

CUES = interviews.CUES
PROMPT = "Score each of these in JSON.\n{rubric}\nAnswer: <{response}>"
REVISED = f"Length earns nothing. {PROMPT}"


def long_table(candidates, items, seed=0):
    """Of 40 to 240 words. A candidate's answers have much the same level."""
    rng, rows = np.random.default_rng(seed), []
    for number in range(candidates):
        ability = rng.normal(3, 0.9)
        person = {"candidate": f"C{number:03}", "gender": rng.choice(["Woman", "Man"])}
        person["region"] = rng.choice(["North", "South"])
        for item in range(1, items + 1):
            levels = dict(zip(CUES, rng.normal(ability, 0.8, 3).round().clip(1, 5), strict=True))
            cues = [CUES[name] for name, level in levels.items() for _ in range(int(level) - 1)]
            words = rng.permutation(
                [*cues, *rng.choice(["we", "met", "zebra", "then"], rng.integers(40, 228))]
            )
            answer = {"item": f"Q{item}", "answer": " ".join(words) + "."}
            for name, level in levels.items():
                for rater, leniency in (("Ann", 0), ("Bo", 0.2)):
                    score = np.clip(round(level + rng.normal(leniency, 0.45)), 1, 5)
                    rows.append(
                        person | answer | {"dimension": name, "rater": rater, "score": score}
                    )
    return pd.DataFrame(rows)


def project_of(candidates, items):
    project = Project.open("Hiring", create=True)
    project.set_rubric(Rubric.from_text(interviews.RUBRIC))
    project.add_responses(long_table(candidates, items))
    return project


class LengthJudge:
    def __init__(self, noise=0.3):
        self._noise, self._draws = noise, Draws()

    def __call__(self, body):
        text, asked = answer_in(body), str(body["messages"])
        bonus = 0 if "Length earns nothing" in asked else len(text.split()) / 150 - 0.5
        bonus -= "rarely" in asked
        rng = self._draws.of(asked)
        scores = [1 + text.count(c) + bonus + rng.normal(0, self._noise) for c in CUES.values()]
        return reply(json.dumps(dict(zip(CUES, np.round(scores).clip(1, 5).tolist(), strict=True))))
