"""Small projects, and scorers for them whose behaviour is known."""

import numpy as np

from tests.conftest import RUBRIC
from xai_core import Rubric
from xai_core.cohort.executors import workers_at
from xai_core.cohort.plans import run_plan
from xai_core.data.annotation import Annotation, Mark
from xai_core.data.entry import DEFAULT_ITEM, Entry, Facts
from xai_core.scorers.function import FunctionScorer
from xai_core.scorers.settings import ScorerSettings
from xai_core.store import experts, projects, responses
from xai_core.text.response import as_response
from xai_core.text.units import Span

WEIGHTS = {"listened": 1.5, "fixed": 1.0, "apologised": 0.5, "shouted": -1.0}
PLAIN = ["waited", "wrote", "walked", "paused", "returned", "nodded"]


def by_keywords(texts):
    return [2 + sum(w for word, w in WEIGHTS.items() if word in text) for text in texts]


def entries(count, seed=0):
    rng = np.random.default_rng(seed)
    for number in range(count):
        verbs = rng.permutation(
            [*rng.choice(list(WEIGHTS), 2, False), *rng.choice(PLAIN, 2, False)]
        )
        text = f"I {' '.join(verbs)} with her, day {number}."
        given = np.clip(np.round(by_keywords([text])[0] + rng.normal(0, 0.4, 2)), 1, 5)
        facts = Facts(
            human={"Rater 1": given[0], "Rater 2": given[1]},
            groups={"Site": ["North", "South"][number % 2]},
        )
        yield Entry(key=f"{number:03}", response=as_response(text), facts=facts)


def entry(key, text):
    return Entry(key=key, response=as_response(text))


def project_of(listed, name="Service", **settings):
    """The saved scorer, which knows its project, and the saved responses."""
    project = projects.create_project(name)
    projects.set_rubric(project.id, DEFAULT_ITEM, Rubric.from_text(RUBRIC))
    rows = responses.add_responses(project.id, list(listed)).rows
    return projects.save_scorer(project.id, ScorerSettings(**settings)), rows


def run(scorer, plan, function=by_keywords, **options):
    model = FunctionScorer(function)
    with workers_at(None) as workers:
        return run_plan(scorer, plan, workers, build=lambda rubric, settings: model, **options)


def span_of(word, text):
    return Span(0, text.index(word), text.index(word) + len(word))


def invite(rows, name="A"):
    expert = experts.add_expert(rows[0].project_id, name)
    experts.assign(expert.id, rows, None)
    return experts.issue_link(expert.id)


def mark_words(rows, name, words):
    def annotation(text):
        marks = tuple(Mark(span=span_of(w, text), way="raises") for w in words if w in text)
        return Annotation(marks=marks, nothing_matters=not marks, done=True)

    expert = experts.add_expert(rows[0].project_id, name, "model")
    experts.assign(expert.id, rows, None, [annotation(r.entry.response[0].text) for r in rows])
