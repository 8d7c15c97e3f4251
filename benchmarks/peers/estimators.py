"""Each library's values for the same game, within the same number of calls."""

import numpy as np
import shap
import torch
from captum.attr import ShapleyValueSampling
from lime.lime_text import LimeTextExplainer

from benchmarks.peers.cases import Play
from tests.support.games import text_of
from xai_core import explain


def on_text(play: Play, units: int):
    names = text_of(units).split()
    return lambda texts: play(np.array([np.isin(names, text.split()) for text in texts]))


def ours(play: Play, units: int, calls: int, seed: int) -> np.ndarray:
    e = explain(text_of(units), on_text(play, units), unit="word", budget=calls, seed=seed)
    return np.array(e.values)


def captum_sampling(play: Play, units: int, calls: int, seed: int, batch: int = 0) -> np.ndarray:
    torch.manual_seed(seed)
    sampler = ShapleyValueSampling(lambda x: torch.tensor(play(x.numpy() > 0)))
    values = sampler.attribute(
        torch.ones(1, units), n_samples=calls // units, perturbations_per_eval=batch or units
    )
    return values[0].numpy()


def shap_kernel(play: Play, units: int, calls: int, seed: int, **options) -> np.ndarray:
    np.random.seed(seed)
    explainer = shap.KernelExplainer(lambda x: play(x > 0), np.zeros((1, units)))
    return explainer.shap_values(np.ones(units), nsamples=calls - 2, silent=True, **options)


def shap_kernel_unpruned(play: Play, units: int, calls: int, seed: int) -> np.ndarray:
    """By default it keeps ten units and gives the rest 0."""
    return shap_kernel(play, units, calls, seed, l1_reg=0)


def shap_text(play: Play, units: int, calls: int, seed: int) -> np.ndarray:
    explainer = shap.Explainer(on_text(play, units), shap.maskers.Text(), seed=seed)
    return explainer([text_of(units)], max_evals=calls, silent=True).values[0]


def lime_text(play: Play, units: int, calls: int, seed: int) -> np.ndarray:
    def scores(texts: list[str]) -> np.ndarray:
        return on_text(play, units)(texts)[:, None]

    found = LimeTextExplainer(random_state=seed).explain_instance(
        text_of(units), scores, labels=(0,), num_features=units, num_samples=calls
    )
    return np.array([value for _, value in sorted(found.as_map()[0])])
