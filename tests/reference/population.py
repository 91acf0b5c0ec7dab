"""Kinship one pair at a time, and the ancestry models with full matrices."""

from itertools import product

import numpy as np
from scipy import optimize


def relationship(counts):
    """``counts`` is (n_variants, n_people), with -1 for missing."""
    g = np.where(counts < 0, np.nan, counts)
    p = np.nanmean(g, axis=1, keepdims=True) / 2
    z = (g - 2 * p) / np.sqrt(2 * p * (1 - p))
    return np.array([[np.nanmean(a * b) for b in z.T] for a in z.T])


def king(counts):
    def pair(a, b):
        a, b = a[(a >= 0) & (b >= 0)], b[(a >= 0) & (b >= 0)]
        return 0.5 - ((a - b) ** 2).sum() / (4 * min((a == 1).sum(), (b == 1).sum()))

    return np.array([[pair(a, b) for b in counts.T] for a in counts.T])


def two_way_share(counts, frequencies):
    """One person's share of the first of two sources."""
    g, f = counts[counts >= 0], frequencies[counts >= 0]

    def cost(q):
        p = f @ [q, 1 - q]
        return -(g * np.log(p) + (2 - g) * np.log1p(-p)).sum()

    return optimize.minimize_scalar(cost, bounds=(0, 1), options={"xatol": 1e-8}).x


def pair_posterior(emission, proportions, redraw, swap):
    """Forward and backward for one person; ``emission`` is (n_blocks, K, K)."""
    k = len(proportions)
    exchange = np.eye(k * k)[np.arange(k * k).reshape(k, k).T.ravel()]
    moves = []
    for r, s in zip(redraw, swap, strict=True):
        one = (1 - r) * np.eye(k) + r * proportions
        moves.append(np.kron(one, one) @ ((1 - s) * np.eye(k * k) + s * exchange))
    e = emission.reshape(len(emission), -1).astype(float)
    forward, backward = [np.outer(proportions, proportions).ravel() * e[0]], [np.ones(k * k)]
    for b in range(1, len(e)):
        forward.append(forward[-1] @ moves[b] * e[b])
        backward.insert(0, moves[-b] @ (e[-b] * backward[0]))
    total = forward[-1].sum()
    return (np.multiply(forward, backward) / total).reshape(emission.shape), np.log(total)


def copying_log_likelihood(target, donors, starts, switch, mismatch):
    """The mean of the two directions' predictive log likelihoods; -1 is missing."""
    differs = (donors != target) & (target >= 0)
    emission = np.array([1, *mismatch])[np.add.reduceat(differs, starts[:-1], axis=1).clip(0, 3)].T

    def filtered(emission, switch):
        state, result = np.full(len(donors), 1 / len(donors)), []
        for e, s in zip(emission, switch, strict=True):
            state = e * ((1 - s) * state + s / len(donors))
            result.append(np.log(state.sum()))
            state /= state.sum()
        return np.array(result)

    return (
        filtered(emission, switch) + filtered(emission[::-1], np.roll(switch, -1)[::-1])[::-1]
    ) / 2


def diplotype_chance(counts, first, second):
    """The mean over all pairs of haplotypes from two panels, allowing a few mismatches."""
    total = 0
    for a, b in product(first, second):
        off = [((h != counts // 2) & (counts % 2 == 0)).sum() for h in (a, b)]
        alike = ((a == b) & (counts == 1)).sum()
        total += 0.005 ** (sum(off) + alike) * (max(off) <= 1 and alike <= 2)
    return total / (len(first) * len(second))


def adjusted(counts, axes):
    """Correlations after each variant is regressed on the axes, with missing calls at its mean."""
    called, design = counts >= 0, np.column_stack([np.ones(len(axes)), axes])
    filled = np.where(called, counts, counts.mean(axis=1, where=called, keepdims=True))
    residuals = (filled - (design @ np.linalg.lstsq(design, filled.T)[0]).T) * called
    sizes = np.sqrt((residuals**2).sum(axis=0) * called.mean(axis=0))
    return residuals.T @ residuals / np.outer(sizes, sizes)
