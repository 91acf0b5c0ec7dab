"""Firth's logistic regression for one test after another."""

import numpy as np

from libc.math cimport fabs
from libc.stdint cimport uint8_t, uintptr_t
from libc.string cimport memcpy, memset

from ancestra.association._columns cimport Columns, combine, normal_equations
from ancestra.association._logistic cimport cholesky, evaluate, solve
from ancestra.core._vector cimport vector_dot, vectorised

from ancestra.core.arrays import aligned_empty

cdef enum:
    ROUNDS = 100
    TILE = 256

cdef double SIZEABLE = 0.1  # for a term that is freed of the covariates
cdef double LAST_STEP = 4e-3  # which leaves an error of well under 1e-3
# A series stands in for the people who are not carriers, if their variances add up to MANY and its
# third order is below SLIGHT. That is about a thousandth of chi-square at p = 0.05.
cdef double SLIGHT = 0.005, MANY = 500


cdef struct Series:  # a log likelihood in an intercept and one term, around 0
    double scores[2]
    double information[4]
    double skew  # the weighted mean of 1/2 - mu
    double largest  # a bound on the size of anyone's term


def firth(
    Columns columns, Py_ssize_t n_tested, const double[:, :, :] slopes,
    const double[:, ::1] starts, const double[::1] trait, const double[::1] offset,
):
    """The coefficients of the terms, less their ``slopes`` on the covariates, beside an intercept."""
    cdef Py_ssize_t test
    coefficients = np.insert(starts, 0, 0, axis=1)
    settled = np.empty(columns.n_tests, np.uint8)
    cdef double[:, ::1] beta = np.ascontiguousarray(coefficients)
    cdef uint8_t[::1] is_settled = settled
    cdef double[:, :, ::1] negated = np.negative(slopes, order="C")
    cdef Fits fits = Fits(columns, n_tested, trait, offset)
    with nogil:
        for test in range(columns.n_tests):
            is_settled[test] = fits.from_carriers(test, &negated[test, 0, 0], &beta[test, 0])
            if not is_settled[test]:
                is_settled[test] = fits.from_everyone(test, &negated[test, 0, 0], &beta[test, 0])
    return np.where(settled[:, None], np.asarray(beta)[:, 1:], np.nan)


cdef class Fits:
    """Each way to fit a test starts from ``beta``, and says whether it left the estimate there."""

    cdef Columns columns
    cdef Solver solver
    cdef Py_ssize_t n_tested
    cdef const double[::1] trait, offset
    cdef double[::1] eta, scores, largest  # of each covariate
    cdef double[:, ::1] few, information  # that and the scores are the covariates', at the offset
    cdef double skew
    cdef uintptr_t[::1] pointers
    cdef const double** rows  # 1, the terms, and those of a few people

    def __init__(self, Columns columns, Py_ssize_t n_tested, trait, offset):
        cdef Py_ssize_t a, n = columns.n_people, size = columns.n_terms + 1, p = columns.n_covariates
        self.columns, self.n_tested, self.trait, self.offset = columns, n_tested, trait, offset
        self.solver, self.eta = Solver(size, n), aligned_empty(n)
        self.few = aligned_empty(n_tested + 2, (n + 15) // 16 * 8)
        self.pointers = np.empty(size + n_tested, np.uintp)
        self.rows = <const double**> &self.pointers[0]
        self.rows[0] = &columns.design[0, 0]
        for a in range(1, size + n_tested):
            self.rows[a] = &columns.terms[a - 1, 0] if a < size else &self.few[a - size, 0]
        self.information, self.scores = np.zeros((p, p)), np.zeros(p)
        self.largest = np.zeros(p)
        if columns.n_tests and columns.index.shape[1] == 1:
            columns.load(0)
            self.solver.sums(
                columns.rows, p, n, &self.trait[0], &self.offset[0], &self.information[0, 0],
                &self.scores[0],
            )
            self.largest = np.maximum(np.max(columns.design, 1), -np.min(columns.design, 1))
            weights, residuals, _ = np.asarray(self.solver.work)[:, :n]
            self.skew = weights @ (0.5 - np.asarray(trait) + residuals) / weights.sum()

    cdef bint from_carriers(self, Py_ssize_t test, const double* slopes, double* beta) noexcept nogil:
        """For one term. The others' likelihood is a series around the offset."""
        cdef Series own, others = self.of_covariates(slopes)
        if not (holds(&others, beta) and self.columns.load_carriers(test)):
            return False
        cdef Py_ssize_t a, n = self.columns.n_loaded
        cdef const double* trait = self.columns.of_loaded(&self.trait[0], &self.few[1, 0])
        cdef const double* rows[2]
        cdef double one = 1
        self.columns.of_loaded(&self.offset[0], &self.eta[0])
        rows[0], rows[1] = self.rows[0], &self.few[0, 0]
        memset(&self.few[0, 0], 0, 8 * n)
        combine(self.columns.rows, slopes, self.columns.n_covariates, n, &self.few[0, 0])
        self.solver.sums(rows, 2, n, trait, &self.eta[0], own.information, own.scores)
        for a in range(4):
            others.information[a] -= own.information[a]
        for a in range(2):
            others.scores[a] -= own.scores[a]
        combine(self.rows + 1, &one, 1, n, &self.few[0, 0])
        return self.solver.fit(rows, 2, n, trait, &self.eta[0], beta, &others) and holds(&others, beta)

    cdef Series of_covariates(self, const double* slopes) noexcept nogil:
        """Everyone's, if nobody were a carrier."""
        cdef Py_ssize_t a, p = self.columns.n_covariates
        cdef double mixed = vector_dot(slopes, &self.information[0, 0], p), own = 0
        cdef Series total
        total.largest = 0
        for a in range(p):
            total.largest += fabs(slopes[a]) * self.largest[a]
            own += slopes[a] * vector_dot(slopes, &self.information[a, 0], p)
        total.scores[:] = [self.scores[0], vector_dot(slopes, &self.scores[0], p)]
        total.information[:] = [self.information[0, 0], mixed, mixed, own]
        total.skew = self.skew
        return total

    cdef bint from_everyone(self, Py_ssize_t test, const double* slopes, double* beta) noexcept nogil:
        cdef Py_ssize_t a, n = self.columns.n_people, p = self.columns.n_covariates
        self.columns.load(test)
        for a in range(self.columns.n_terms):
            combine(self.columns.rows, slopes + a * p, p, n, &self.columns.terms[a, 0])
        self.start_from_few(beta)
        memcpy(&self.eta[0], &self.offset[0], 8 * n)
        return self.solver.fit(
            self.rows, self.columns.n_terms + 1, n, &self.trait[0], &self.eta[0], beta, NULL
        )

    cdef void start_from_few(self, double* beta) noexcept nogil:
        """Where few people carry the tested terms, fit those terms to them alone."""
        cdef Py_ssize_t a, i, person, k = self.n_tested, first = self.columns.n_terms + 1 - k
        cdef Py_ssize_t n = self.columns.beyond(self.rows + first, k, SIZEABLE)
        if 4 * n >= self.columns.n_people:
            return
        for i in range(n):
            person = self.columns.found[i]
            self.few[k, i], self.few[k + 1, i] = self.offset[person], self.trait[person]
            for a in range(k):
                self.few[a, i] = self.rows[first + a][person]
        self.solver.fit(
            self.rows + first + k, k, n, &self.few[k + 1, 0], &self.few[k, 0], beta + first, NULL
        )


cdef inline bint holds(const Series* others, const double* beta) noexcept nogil:
    """With d each one's change in log odds, the sum of w |d|^3 is at most max |d| times that of w d^2."""
    cdef const double* a = &others.information[0]
    cdef double squares = a[0] * beta[0] ** 2 + 2 * a[1] * beta[0] * beta[1] + a[3] * beta[1] ** 2
    return a[0] > MANY and (fabs(beta[0]) + fabs(beta[1]) * others.largest) * squares < SLIGHT


cdef class Solver:
    cdef double[:, ::1] work, tile, matrices
    cdef double[::1] step

    def __init__(self, Py_ssize_t size, Py_ssize_t n):
        self.work, self.tile = aligned_empty(3, (n + 7) // 8 * 8), aligned_empty(size, TILE)
        self.matrices, self.step = np.empty((2, size * size)), np.empty(size)

    cdef void sums(
        self, const double** rows, Py_ssize_t size, Py_ssize_t n, const double* trait,
        const double* eta, double* information, double* scores,
    ) noexcept nogil:
        """Those of ordinary logistic regression, at the log odds ``eta``."""
        evaluate(eta, trait, NULL, n, &self.work[0, 0], &self.work[1, 0], &self.work[2, 0], NULL)
        normal_equations(rows, 0, size, n, &self.work[0, 0], &self.work[1, 0], information, scores)

    cdef bint fit(
        self, const double** rows, Py_ssize_t size, Py_ssize_t n, const double* trait, double* eta,
        double* beta, const Series* others,
    ) noexcept nogil:
        """Newton's method from ``beta`` and the offset in ``eta``. It says whether it settled."""
        cdef double* weights = &self.work[0, 0]
        cdef double* residuals = &self.work[1, 0]
        cdef double* information = &self.matrices[0, 0]
        cdef double* factor = &self.matrices[1, 0]
        cdef double* step = &self.step[0]
        cdef double largest
        cdef Py_ssize_t a
        combine(rows, beta, size, n, eta)
        for _ in range(ROUNDS):
            evaluate(eta, trait, NULL, n, weights, residuals, &self.work[2, 0], NULL)
            normal_equations(rows, 0, size, n, weights, residuals, information, step)
            add_others(others, beta, information, step)
            cholesky(information, size, factor)
            penalise(rows, factor, size, trait, n, &self.tile[0, 0], weights, residuals)
            normal_equations(rows, 0, size, n, weights, residuals, information, step)
            add_others(others, beta, information, step)
            cholesky(information, size, factor)
            solve(factor, size, step)
            largest = 1e-300
            for a in range(size):
                largest = max(largest, fabs(step[a]))
            for a in range(size):
                step[a] *= min(1, 1.5 / largest)
                beta[a] += step[a]
            if largest < LAST_STEP:
                return True
            combine(rows, step, size, n, eta)
        return False


cdef inline void add_others(
    const Series* others, const double* beta, double* information, double* scores
) noexcept nogil:
    """They share the intercept's leverage of 1, to which Firth's penalty gives the ``skew``."""
    if others == NULL:
        return
    cdef const double* own = &others.information[0]
    cdef Py_ssize_t a
    for a in range(2):
        scores[a] += others.scores[a] - own[a] * beta[0] - own[2 + a] * beta[1]
        scores[a] += others.skew * own[a] / own[0]
    for a in range(4):
        information[a] += own[a]


cdef vectorised penalise(
    const double** rows, const double* factor, Py_ssize_t size, const double* trait, Py_ssize_t n,
    double* solved, double* weights, double* residuals,
) noexcept nogil:
    """Give each person of leverage h the h/2 of a case and h/2 of a control that Firth adds."""
    cdef double leverage[TILE]
    cdef Py_ssize_t tile, start, length, a, b, i
    cdef double entry, h
    cdef double* z
    for tile in range((n + TILE - 1) // TILE):
        start = tile * TILE
        length = min(TILE, n - start)
        memset(leverage, 0, 8 * TILE)
        for a in range(size):
            z = solved + a * TILE
            memcpy(z, rows[a] + start, 8 * length)
            for b in range(a):
                entry = factor[a * size + b]
                for i in range(length):
                    z[i] -= entry * solved[b * TILE + i]
            entry = factor[a * size + a]
            for i in range(length):
                z[i] *= entry
                leverage[i] += z[i] * z[i]
        for i in range(start, start + length):
            h = leverage[i - start] * weights[i]
            residuals[i] += h * (0.5 - trait[i] + residuals[i])
            weights[i] *= 1 + h
