"""How well does each way score unseen answers? python -m benchmarks.training_ways --help"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import typer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.metrics import cohen_kappa_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline, make_union

from benchmarks.scoring_quality import PUBLIC_DATA
from xai_core import Rubric
from xai_core.base.progress import RunMonitor
from xai_core.scorers import build_scorer
from xai_core.scorers.fitted.regression import Features, Regression
from xai_core.scorers.kinds import KINDS
from xai_core.text.response import as_response, joined
from xai_core.training.examples import Example, folds, scoring_task, subsample
from xai_core.training.trainer import RatedDimension, TrainingRequest, train
from xai_core.training.ways import WAYS, TuningSettings

app = typer.Typer(add_completion=False)


def examples_in(texts: pd.Series, ratings: pd.DataFrame) -> list[Example]:
    given = [tuple(map(float, row)) for row in ratings.to_numpy()]
    return [
        Example(as_response(text), float(np.mean(row)), ratings=row)
        for text, row in zip(texts, given, strict=True)
    ]


def qwk(first: list[float], scores: np.ndarray, task) -> float:
    points = np.round(np.clip(scores, *task.scale)).astype(int)
    labels = list(map(int, task.classes))
    return cohen_kappa_score(np.array(first, int), points, labels=labels, weights="quadratic")


def plain_ridge(texts: list[str], scores: np.ndarray, unseen: list[str]) -> np.ndarray:
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5))
    model = make_pipeline(make_union(TfidfVectorizer(ngram_range=(1, 2)), letters), Ridge())
    left_out = cross_val_predict(model, texts, scores, cv=KFold(5, shuffle=True, random_state=0))
    return (
        scores.mean()
        + (model.fit(texts, scores).predict(unseen) - left_out.mean())
        * scores.std()
        / left_out.std()
    )


def length_alone(texts: list[str], scores: np.ndarray, unseen: list[str]) -> np.ndarray:
    known, new = (Features(np.log1p([[len(t.split())] for t in side])) for side in (texts, unseen))
    return Regression.fit(known, scores).predict(new)


YARDSTICKS = {"ridge": plain_ridge, "length": length_alone}


def scored(request: TrainingRequest, unseen: list[Example]) -> tuple[np.ndarray, float]:
    """The unseen answers' scores, and the seconds that training took."""
    began = time.process_time()
    if request.way in YARDSTICKS:
        texts, new = ([joined(e.response) for e in side] for side in (request.examples, unseen))
        scores = YARDSTICKS[request.way](texts, np.array([e.label for e in request.examples]), new)
        return scores, time.process_time() - began
    with tempfile.TemporaryDirectory() as folder:
        settings, _ = train(request, Path(folder) / "model", RunMonitor())
        took = time.process_time() - began
        return build_scorer(None, settings).score([e.response for e in unseen]), took


def request_for(way, model, task, examples, seed, rubric) -> TrainingRequest:
    """The tuned ways get the Training page's rates, and the epochs that two cores can afford."""
    epochs = 8 if len(examples) <= 32 else 4 if len(examples) <= 128 else 2
    rate = WAYS[way].usual_learning_rate if way in WAYS else None
    recipe = TuningSettings(
        learning_rate=rate, accumulation=1, batch_size=8, epochs=epochs, candidates=2
    )
    model = model or (KINDS[WAYS[way].base].suggested[0] if way in WAYS else "")
    return TrainingRequest(model, way, task, examples, recipe, seed, RatedDimension(rubric=rubric))


@app.command()
def asap(
    ways: list[str],
    sizes: str = "32,128,all",
    draws: int = 5,
    model: str = "",
    data: Path = PUBLIC_DATA,
) -> None:
    """QWK against the first rater on set 6's validation file, over draws of the examples."""
    rubric = Rubric.from_text((data / "asap_sas/set6_rubric.txt").read_text("utf-8"))
    pool, unseen = (
        examples_in(table.EssayText, table[["Score1", "Score2"]])
        for table in (pd.read_csv(data / f"asap_sas/set6_{part}.csv") for part in ("train", "val"))
    )
    task, first = scoring_task([e.label for e in pool]), [e.ratings[0] for e in unseen]
    print(f"second rater: {qwk(first, np.array([e.ratings[1] for e in unseen]), task):.3f}")
    for way in ways:
        for size in (len(pool) if word == "all" else int(word) for word in sizes.split(",")):
            results = []
            for seed in range(1 if size == len(pool) else draws):
                given = subsample(pool, task, size, seed)
                scores, took = scored(request_for(way, model, task, given, seed, rubric), unseen)
                results.append((qwk(first, scores, task), took))
            kappas, seconds = np.array(results).T
            print(
                f"{way}, {size}: QWK {kappas.mean():.3f} ({kappas.min():.3f} to {kappas.max():.3f}"
                f" in {len(kappas)}), {seconds[0]:.0f} processor seconds",
                flush=True,
            )


@app.command()
def khan(ways: list[str], model: str = "", data: Path = PUBLIC_DATA) -> None:
    """Kappa against the first rater. An item has 40 answers: each quarter is scored after training
    on the other 30.
    """
    questions = pd.read_csv(data / "khan_saq/items.csv")
    labels = pd.read_csv(data / "khan_saq/human_labels.csv", keep_default_na=False)
    print(f"second rater: {cohen_kappa_score(labels.human_1, labels.human_2):.3f}")
    for way in ways:
        first, scores, task = [], [], scoring_task([0, 1])
        for item in questions.itertuples():
            rubric = Rubric.from_text(item.criteria_for_scoring, question=item.question)
            answers = labels[(labels["item"] == item.item) & (labels.domain == item.domain)]
            examples = examples_in(answers.response, answers[["human_1", "human_2", "human_3"]])
            for given, unseen in folds(examples, task):
                scores += list(scored(request_for(way, model, task, given, 0, rubric), unseen)[0])
                first += [e.ratings[0] for e in unseen]
        print(f"{way}: {qwk(first, np.array(scores), task):.3f} on {len(first)}", flush=True)


if __name__ == "__main__":
    app()
