"""The Gaussian kernel of the verbs' regression, and its series, which needs no pass over the exemplars."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wdw_core.model.arrays import Floats, row_dots

_AXES = 96


def gaussian(a: Floats, b: Floats) -> Floats:
    kernel = a @ (2 * b).T
    kernel -= row_dots(a, a)[:, None]
    kernel -= row_dots(b, b)
    return np.exp(kernel, out=kernel)


@dataclass(frozen=True)
class Series:
    """The kernel is wide, so its Taylor series about the mean is close to it after the second order.

    That order is taken along the main axes only. A sum over all exemplars is then one quadratic form.
    """

    mean: Floats
    axes: Floats
    """(d, k)"""
    constant: Floats
    """(folds, verbs)"""
    linear: Floats
    """(folds, d, verbs)"""
    quadratic: Floats
    """(folds, k, verbs * k)"""

    @classmethod
    def about(cls, exemplars: Floats) -> Self:
        """It has no weights until it is `fitted`."""
        centred = exemplars - (mean := exemplars.mean(axis=0))
        return cls(mean, np.linalg.eigh(centred.T @ centred)[1][:, -_AXES:].copy(), *np.zeros((3, 0)))

    def kernel(self, exemplars: Floats) -> Floats:
        """(n, n), with the exact diagonal."""
        height, centred, main = self._terms(exemplars)
        kernel = (1 + 2 * (centred @ centred.T) + 2 * (main @ main.T) ** 2) * height * height.T
        np.fill_diagonal(kernel, 1)
        return kernel

    def fitted(self, exemplars: Floats, coefficients: Floats) -> Self:
        """Takes the regression's coefficients: (folds, exemplars, verbs)."""
        height, centred, main = self._terms(exemplars)
        weights = coefficients * height
        squares = [2 * main.T @ (fold[:, :, None] * main[:, None]).reshape(len(main), -1) for fold in weights]
        return replace(
            self, constant=weights.sum(axis=1), linear=2 * centred.T @ weights, quadratic=np.array(squares)
        )

    def predict(self, features: Floats, fold: int) -> Floats:
        """(n, verbs)"""
        height, centred, main = self._terms(features)
        halves = (main @ self.quadratic[fold]).reshape(len(main), -1, main.shape[1])
        return height * (
            self.constant[fold] + centred @ self.linear[fold] + np.einsum("nvk,nk->nv", halves, main)
        )

    def _terms(self, features: Floats) -> tuple[Floats, Floats, Floats]:
        """The kernel with the mean (n, 1), the features less the mean, and those along the axes."""
        centred = features - self.mean
        return np.exp(-row_dots(centred, centred))[:, None], centred, centred @ self.axes
