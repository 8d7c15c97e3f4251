"""Kernel ridge regression, stretched to the raters' spread."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy import sparse

from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError

PENALTIES = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
# Stored regressions depend on the next four, and on how n-grams are cut.
_SLOTS = 2**20
_WORDING = 2.0
_MEANING = 0.3
_SHARPNESS = 3.0
_FILE = "regression.safetensors"
_IN_THE_RUBRIC = 2.0


def grams_of(texts: Sequence[str]) -> Any:
    """Which n-grams each text has: of letters, which outlast misspelling, and then of words."""
    from sklearn.feature_extraction.text import HashingVectorizer

    plain = {"n_features": _SLOTS, "binary": True, "norm": None, "alternate_sign": False}
    words = HashingVectorizer(ngram_range=(1, 2), **plain)
    letters = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 5), **plain)
    spaced = ["".join(c if c.isalnum() else " " for c in text) for text in texts]
    return sparse.hstack([letters.transform(spaced), words.transform(texts)], "csr")


class Features(NamedTuple):
    """A row for each response. With n-grams, the vectors are sentence embeddings."""

    vectors: Floats
    grams: Any = None

    def rows(self, at: np.ndarray) -> "Features":
        return Features(self.vectors[at], None if self.grams is None else self.grams[at])


def _likeness(new: Features, known: Features, centre: Floats) -> Floats:
    """[new, known]. The 1 gives the fit its intercept."""
    products = (new.vectors - centre) @ known.vectors.T
    if known.grams is None:
        return np.asarray(1 + products)
    # Shared wording counts for more between answers that mean the same.
    wording = (new.grams @ known.grams.T).toarray() * products
    return np.asarray(1 + _WORDING * wording + _MEANING * np.exp(_SHARPNESS * (products - 1)))


def _weighted(grams: Any, rubric: str) -> Any:
    """Rare n-grams and the rubric's own weigh more. Letters and words weigh the same in all."""
    count = grams.shape[0]
    holders = np.asarray(grams.sum(axis=0))[0]
    weights = np.log((1 + count) / (1 + holders)) + 1
    weights[grams_of([rubric]).indices] *= _IN_THE_RUBRIC
    halves = (weights**2).reshape(2, _SLOTS)
    usual = (halves * holders.reshape(2, _SLOTS)).sum(axis=1, keepdims=True) / count
    weighted = grams.copy()
    weighted.data = (halves / (2 * usual.clip(1))).ravel()[grams.indices]
    return weighted


def ridge(kernel: Floats, targets: Floats) -> tuple[Floats, Floats, float]:
    """The weights, each target as the others predict it, and the penalty that predicts best."""
    sizes, axes = np.linalg.eigh(kernel)
    fits = []
    for penalty in PENALTIES:
        weights = axes @ (axes.T @ targets / (sizes + penalty))
        left_out = targets - weights / (axes**2 @ (1 / (sizes + penalty)))
        fits.append((weights, left_out, penalty))
    return min(fits, key=lambda fit: np.square(fit[1] - targets).sum())


class Regression(NamedTuple):
    """A fitted regression: the answers that it knows, and the weight of each."""

    known: Features
    centre: Floats
    weights: Floats
    intercept: float
    penalty: float

    @classmethod
    def fit(cls, features: Features, scores: Floats, rubric: str = "") -> Self:
        vectors, grams = features
        if grams is None:
            centre = vectors.mean(axis=0)
            known = Features((vectors - centre) / (vectors.var(axis=0).sum() or 1))
        else:
            centre = np.zeros(vectors.shape[1])
            known = Features(vectors, _weighted(grams, rubric))
        kernel = _likeness(features, known, centre)
        weights, left_out, penalty = ridge(kernel, scores - scores.mean())
        if not np.ptp(scores):
            raise XaiError("Training needs responses with at least two different ratings.")
        # A ridge draws its scores to the middle, and most of all those of unseen answers.
        stretch = scores.std() / left_out.std()
        intercept = float(scores.mean() - stretch * left_out.mean())
        return cls(known, centre, stretch * weights, intercept, penalty)

    def predict(self, features: Features) -> Floats:
        return _likeness(features, self.known, self.centre) @ self.weights + self.intercept

    def save(self, folder: Path) -> None:
        arrays = {"vectors": self.known.vectors, "centre": self.centre, "weights": self.weights}
        arrays["numbers"] = np.array([self.intercept, self.penalty])
        if (grams := self.known.grams) is not None:
            arrays |= {"data": grams.data, "indices": grams.indices, "indptr": grams.indptr}
        contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        save_file(contiguous, folder / _FILE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = load_file(folder / _FILE)
        grams = None
        if "data" in arrays:
            parts = (arrays["data"], arrays["indices"], arrays["indptr"])
            grams = sparse.csr_matrix(parts, shape=(len(arrays["weights"]), 2 * _SLOTS))
        known = Features(arrays["vectors"], grams)
        return cls(known, arrays["centre"], arrays["weights"], *arrays["numbers"].tolist())
