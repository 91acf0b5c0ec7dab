"""Saddlepoints of a score that is a weighted sum of independent cases and controls."""

import numpy as np

from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from ancestra.association._columns cimport Columns, combine
from ancestra.core._vector cimport (
    inlined, vector_dot, vector_exp, vector_log, vector_sum, vectorised
)

from ancestra.core.arrays import aligned_empty

cdef enum:
    ORDER = 8  # of the series for the cumulant generating function
    LANES = 32  # sums that run side by side

cdef double LARGEST_EXPONENT = 600
cdef double NEAR = 0.3  # so far in any log odds, the series errs by under 1e-6
cdef double NEGLIGIBLE = 0.04  # a weight in a score


cdef struct Score:
    Py_ssize_t n
    double* g  # the weights and chances of the n people who are summed over
    const double* mu
    double rest  # the variance of the others' part, which is taken as normal
    double largest  # weight
    double reach[2]  # how far it can go up and down, or a lower bound
    const double* ones
    double* picked
    double* first
    double* second


def saddlepoints(
    Columns columns, const double[:, ::1] coefficients, const double[:, ::1] means,
    const int64_t[::1] fit, const double[::1] scores, const double[::1] variances, bint by_carriers,
):
    """u and v of Barndorff-Nielsen's formula, of shape (2, n_tests, 2), for +score and -score.

    The weights are the columns times ``coefficients``. People of negligible weight enter as one
    normal term, if they are half of all. With ``by_carriers`` those are the people without the last
    term, whatever their weight. u is infinite where the score cannot reach that far.
    """
    cdef Py_ssize_t test, side, n = columns.n_people
    result = np.full((2, columns.n_tests, 2), INFINITY)
    cdef double[:, :, ::1] out = result
    cdef double[:, ::1] work = aligned_empty(4, (n + 7) // 8 * 8)
    cdef double[:, ::1] expected = np.dot(means, np.transpose(columns.design))
    cdef double origin[ORDER + 1]
    cdef bint is_settled  # that the score is within reach, without going through everyone
    cdef Score score
    score.g, score.picked, score.first = &work[0, 0], &work[1, 0], &work[2, 0]
    score.second, score.ones = &work[3, 0], &columns.design[0, 0]
    with nogil:
        for test in range(columns.n_tests):
            is_settled = by_carriers and columns.load_carriers(test)
            if is_settled:
                of_carriers(
                    &score, columns, &coefficients[test, 0], &means[fit[test], 0],
                    &expected[fit[test], 0],
                )
                is_settled = scores[test] < min(score.reach[0], score.reach[1])
            if not is_settled:
                columns.load(test)
                of_everyone(
                    &score, columns, &coefficients[test, 0], &means[fit[test], 0], by_carriers
                )
            higher_cumulants(score.g, score.mu, score.n, origin)
            score.rest = max(variances[test] - origin[2], 0)
            origin[0], origin[1], origin[2] = 0, 0, origin[2] + score.rest
            for side in range(2):
                if scores[test] < score.reach[side]:
                    find_root(
                        &score, origin, scores[test], 1 - 2 * side, &out[0, test, side],
                        &out[1, test, side],
                    )
    return result


cdef void of_everyone(
    Score* score, Columns columns, const double* coefficients, const double* mu, bint by_carriers
) noexcept nogil:
    cdef Py_ssize_t i, n_beyond, n = columns.n_people
    cdef const double** last = columns.rows + columns.size - 1
    memset(score.g, 0, 8 * n)
    combine(columns.rows, coefficients, columns.size, n, score.g)
    score.n, score.mu = n, mu
    extremes(score)
    if by_carriers:
        n_beyond = columns.beyond(last, 1, 0)
    else:
        n_beyond = columns.beyond(<const double**> &score.g, 1, NEGLIGIBLE)
    if 2 * n_beyond <= n:
        score.n, score.mu = n_beyond, score.picked
        for i in range(n_beyond):
            score.g[i], score.picked[i] = score.g[columns.found[i]], mu[columns.found[i]]


cdef void of_carriers(
    Score* score, Columns columns, const double* coefficients, const double* mu,
    const double* expected,
) noexcept nogil:
    """The others add to the reach at least what they give as all cases or as all controls.

    They have only the covariates, whose sums are ``expected`` over cases, and over all n, 0, 0, ...
    """
    cdef Py_ssize_t p = columns.n_covariates, n = columns.n_loaded
    score.n, score.mu = n, columns.of_loaded(mu, score.picked)
    memset(score.g, 0, 8 * n)
    combine(columns.rows, coefficients, p, n, score.g)
    cdef double controls = vector_dot(score.g, score.mu, n) - vector_dot(coefficients, expected, p)
    cdef double cases = controls + coefficients[0] * columns.n_people
    cases -= vector_dot(score.g, score.ones, n)
    combine(columns.rows + p, coefficients + p, 1, n, score.g)
    extremes(score)
    score.reach[0] += max(cases, controls, 0)
    score.reach[1] -= min(cases, controls, 0)


cdef vectorised extremes(Score* score) noexcept nogil:
    """Set the reach and the largest weight."""
    cdef Py_ssize_t i, n = score.n
    cdef const double* g = score.g
    cdef double* sizes = score.first
    cdef int64_t bits, most = 0
    for i in range(n):
        sizes[i] = fabs(g[i])
    for i in range(n):  # positive doubles are ordered as their bits are, and this vectorises
        memcpy(&bits, sizes + i, 8)
        most = max(most, bits)
    cdef double size = vector_dot(sizes, score.ones, n), total = vector_dot(g, score.ones, n)
    cdef double mean = vector_dot(g, score.mu, n)
    score.reach[0], score.reach[1] = (size + total) / 2 - mean, (size - total) / 2 + mean
    memcpy(&score.largest, &most, 8)


cdef void find_root(
    Score* score, const double* origin, double target, double sign, double* u, double* v
) noexcept nogil:
    """Solve K'(sign t) = sign target for t > 0, where K has these derivatives at the ``origin``.

    Newton's method goes through the people, within a bracket, until the root is near enough for K's
    series. For a common allele it mostly is so from the start.
    """
    cdef double t = 0, low = 0, high = LARGEST_EXPONENT / score.largest, step, shift = 0
    cdef double k[ORDER + 1]
    memcpy(k, origin, sizeof(k))
    for _ in range(100):
        step = (target - sign * k[1]) / k[2]
        if fabs(step) * score.largest < NEAR:
            for _ in range(5):
                shift += (sign * target - series(k, 1, shift)) / series(k, 2, shift)
            break
        low, high = (t, high) if step > 0 else (low, t)
        if high - low < 1e-6 * high:
            break
        step = min(step, max(2 * t, 2 / score.largest))
        t = t + step if low < t + step < high else (low + high) / 2
        tilt(score, sign * t, k)
    if t:
        cumulant_function(score, sign * t, k)
    t += sign * shift
    u[0], v[0] = sqrt(2 * max(t * target - series(k, 0, shift), 0)), t * sqrt(series(k, 2, shift))


cdef inline double series(const double* k, int derivative, double shift) noexcept nogil:
    """Taylor's, from the derivatives ``k``."""
    cdef double total = 0
    cdef int order
    for order in range(ORDER, derivative - 1, -1):
        total = k[order] + total * (shift / (order + 1 - derivative))
    return total


cdef vectorised tilt(Score* score, double t, double* k) noexcept nogil:
    """K's derivatives at t. It leaves each person's moment generating function in ``second``."""
    cdef Py_ssize_t i, n = score.n
    cdef const double* g = score.g
    cdef const double* mu = score.mu
    cdef double* chances = score.first
    cdef double* moments = score.second
    cdef double tilted
    for i in range(n):
        tilted = mu[i] * vector_exp(g[i] * t, 700)
        moments[i] = 1 - mu[i] + tilted
        chances[i] = tilted / moments[i]
    higher_cumulants(g, chances, n, k)
    k[1] = vector_dot(g, chances, n) - vector_dot(g, mu, n) + score.rest * t
    k[2] += score.rest + 1e-300


cdef vectorised cumulant_function(Score* score, double t, double* k) noexcept nogil:
    """K itself, after ``tilt``."""
    cdef Py_ssize_t i, n = score.n
    cdef double* moments = score.second
    for i in range(n):
        moments[i] = vector_log(moments[i])
    k[0] = vector_dot(moments, score.ones, n) - t * vector_dot(score.g, score.mu, n)
    k[0] += score.rest * t * t / 2


cdef vectorised higher_cumulants(
    const double* g, const double* chances, Py_ssize_t n, double* k
) noexcept nogil:
    """From the second on, of the sum of g times a 0 or 1 with these chances."""
    cdef double lanes[ORDER + 1][LANES]
    cdef Py_ssize_t block, i
    memset(lanes, 0, sizeof(lanes))
    for block in range(n // LANES):
        for i in range(LANES):
            add_cumulants(g[LANES * block + i], chances[LANES * block + i], lanes, i)
    for i in range(n % LANES):
        add_cumulants(g[n - n % LANES + i], chances[n - n % LANES + i], lanes, i)
    for i in range(2, ORDER + 1):
        k[i] = vector_sum(lanes[i])


cdef inlined add_cumulants(double g, double p, double[LANES]* k, Py_ssize_t i) noexcept nogil:
    """Each is p(1 - p) times the derivative of the one before it."""
    cdef double w = p * (1 - p), square = g * g, even = w * square, odd = g * (1 - 2 * p)
    k[2][i] += even
    k[3][i] += even * odd
    even *= square
    k[4][i] += even * (1 - 6 * w)
    k[5][i] += even * odd * (1 - 12 * w)
    even *= square
    k[6][i] += even * (1 - w * (30 - 120 * w))
    k[7][i] += even * odd * (1 - w * (60 - 360 * w))
    k[8][i] += even * square * (1 - w * (126 - w * (1680 - 5040 * w)))


def few_carriers(Columns columns, const double[:, ::1] coefficients, Py_ssize_t most, double small):
    """How many people's weights are beyond ``small``, and the first ``most`` with their weights."""
    cdef Py_ssize_t test, i, n = columns.n_people, m = columns.n_tests
    results = np.zeros(m, np.int64), np.zeros((m, most), np.int64), np.zeros((m, most))
    cdef int64_t[::1] found = results[0]
    cdef int64_t[:, ::1] people = results[1]
    cdef double[:, ::1] weights = results[2]
    cdef double[::1] g = aligned_empty(n)
    cdef const double* row = &g[0]
    with nogil:
        for test in range(m):
            columns.load(test)
            memset(&g[0], 0, 8 * n)
            combine(columns.rows, &coefficients[test, 0], columns.size, n, &g[0])
            found[test] = columns.beyond(&row, 1, small)
            for i in range(min(found[test], most)):
                people[test, i], weights[test, i] = columns.found[i], g[columns.found[i]]
    return results
