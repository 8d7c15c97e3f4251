"""Real models' scores as games. Scores that nobody times are kept on disk between runs."""

import json
import shelve
from functools import cache

import numpy as np

from benchmarks.peers import cases
from benchmarks.scoring_quality import PUBLIC_DATA
from xai_core.base.home import data_folder

_scorer_for = cache(cases.scorer_for)


def stored_play(name: str, scorer, units: list[str]) -> cases.Play:
    def play(masks: np.ndarray) -> np.ndarray:
        texts = [cases.kept(units, mask) for mask in masks]
        with shelve.open(data_folder() / f"benchmark {name.replace('/', ' ')}") as known:
            if new := [text for text in dict.fromkeys(texts) if f">{text}" not in known]:
                scores = zip(new, scorer().score(new), strict=True)
                known.update({f">{text}": float(score) for text, score in scores})
            return np.array([known[f">{text}"] for text in texts])

    return play


def word_game(model: str, text: str) -> cases.Play:
    return stored_play(model, lambda: _scorer_for(model), text.split())


def exact_tables() -> dict[str, np.ndarray]:
    """The score of every selection of words. Bit i of the index keeps word i."""
    tables = {}
    for note, texts in (("", cases.TUNED_ON), (", held out", cases.HELD_OUT)):
        for model, text in texts.items():
            units = len(text.split())
            every = (np.arange(2**units)[:, None] >> np.arange(units)) & 1
            tables[model + note] = word_game(model, text)(every)
    if (service := PUBLIC_DATA / "games/service.json").exists():
        tables["service.json"] = np.array(json.loads(service.read_text("utf-8"))["scores"])
    return tables


def table_game(table: np.ndarray) -> cases.Play:
    return lambda masks: table[masks @ 2 ** np.arange(masks.shape[1])]
