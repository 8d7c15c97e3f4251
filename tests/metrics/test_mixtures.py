from itertools import product

import numpy as np
import pytest
from scipy.stats import norm

from xai_core.metrics.mixtures import log_ratios, mixture_odds


@pytest.mark.parametrize("seed", range(5))
def test_the_odds_are_those_of_every_subset_written_out(seed):
    rng = np.random.default_rng(seed)
    means = rng.normal(0.2, 0.5, 6)
    errors = rng.uniform(0.2, 0.6, 6)
    share = rng.uniform(0.05, 0.95)
    subsets = [np.array(subset) for subset in product((0, 1), repeat=6) if any(subset)]
    chances = [share ** subset.sum() * (1 - share) ** (6 - subset.sum()) for subset in subsets]
    likelihoods = [norm.pdf(means, 0.6 * subset, errors).prod() for subset in subsets]
    expected = np.average(likelihoods, weights=chances) / norm.pdf(means, 0, errors).prod()
    assert mixture_odds(log_ratios(means, errors**2, 0.6), share) == pytest.approx(expected)


def test_the_odds_rarely_mislead_either_way():
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 0.35, (20_000, 15))
    one_has_it = noise + np.eye(15)[0]
    variances = np.full(15, 0.35**2)
    assert (mixture_odds(log_ratios(noise, variances, 1.0), 0.05) >= 20).mean() < 1 / 20
    assert (mixture_odds(log_ratios(one_has_it, variances, 1.0), 0.05) <= 1 / 20).mean() < 1 / 20
