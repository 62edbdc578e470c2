import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wdw_core.model.kernels import Series, gaussian


@given(st.integers(0, 1000), st.integers(40, 200))
def test_the_series_predicts_nearly_as_the_kernel_does(seed, size):
    """The points are as far apart as scaled poses are, and vary mostly along a few axes."""
    chance = np.random.default_rng(seed)
    points = chance.normal(size=(300, size)) / np.arange(1, size + 1) ** 0.6
    points = (5 + points / np.sqrt(3 * points.var(axis=0).sum())).astype(np.float32)
    exemplars, new = np.split(points, [200])
    coefficients = chance.normal(size=(2, 200, 3)).astype(np.float32)
    exact = gaussian((new - 5).astype(float), exemplars - 5) @ coefficients[1]
    series = Series.about(exemplars).fitted(exemplars, coefficients)

    assert (series.predict(new, 1) - exact).std() < 0.1 * exact.std()
    assert series.kernel(exemplars).mean() == pytest.approx(gaussian(exemplars, exemplars).mean(), abs=0.02)
