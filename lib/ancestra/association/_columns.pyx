"""The design matrix of one test at a time, for everyone or its carriers, and products with it."""

import numpy as np

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport fabs
from libc.string cimport memcpy, memset

from ancestra.core._flags cimport flagged
from ancestra.core._vector cimport vector_nine_dots, vectorised

from ancestra.core.arrays import aligned_empty

cdef enum:
    TILE = 2048  # people whose rows stay in the second-level cache together


cdef class Columns:
    """Scratch space for the ``Terms`` of some tests, beside the rows of ``design``."""

    def __init__(self, terms, const double[:, :] design):
        assert design.strides[1] == 8
        self.starts, self.people, self.values = terms.carriers[:3]
        self.index, self.slots = np.ascontiguousarray(terms.index), terms.slots
        self.n_tests, self.n_terms = len(terms.index), terms.n_terms
        self.n_covariates, self.n_people = design.shape[0], design.shape[1]
        self.size = self.n_covariates + self.n_terms
        self.design, self.terms = design, aligned_empty(self.n_terms, (self.n_people + 7) // 8 * 8)
        self.picked = aligned_empty(self.n_covariates, (self.n_people + 15) // 16 * 8)
        self.flags = np.zeros(self.n_people + 64, np.uint8)
        self.found = np.empty(self.n_people + 8, np.int32)
        self.rows = <const double**> PyMem_Malloc(self.size * sizeof(double*))
        if self.rows == NULL:
            raise MemoryError
        cdef Py_ssize_t row
        for row in range(self.n_terms):
            self.rows[self.n_covariates + row] = &self.terms[row, 0]

    def __dealloc__(self):
        PyMem_Free(self.rows)

    cdef void load(self, Py_ssize_t test) noexcept nogil:
        cdef Py_ssize_t part, column, i
        cdef double* term
        self.carriers, self.n_loaded = NULL, self.n_people
        for i in range(self.n_covariates):
            self.rows[i] = &self.design[i, 0]
        for part in range(self.n_terms):
            memset(&self.terms[part, 0], 0, 8 * self.n_people)
        for part in range(self.index.shape[1]):
            column = self.index[test, part]
            if column >= 0:
                term = &self.terms[self.slots[part], 0]
                for i in range(self.starts[column], self.starts[column + 1]):
                    term[self.people[i]] += self.values[i]

    cdef bint load_carriers(self, Py_ssize_t test) noexcept nogil:
        """Load only its carriers, if the test has one column and they are at most half of all."""
        if self.index.shape[1] != 1 or self.index[test, 0] < 0:
            return False
        cdef Py_ssize_t i, start = self.starts[self.index[test, 0]]
        cdef Py_ssize_t size = self.starts[self.index[test, 0] + 1] - start
        if 2 * size > self.n_people:
            return False
        self.carriers, self.n_loaded, self.rows[0] = &self.people[start], size, &self.design[0, 0]
        for i in range(1, self.n_covariates):  # the first is all 1
            self.rows[i] = self.of_loaded(&self.design[i, 0], &self.picked[i, 0])
        for i in range(size):
            self.terms[0, i] = self.values[start + i]
        return True

    cdef const double* of_loaded(self, const double* values, double* space) noexcept nogil:
        """The loaded people's values, in ``space`` unless they are everyone."""
        cdef Py_ssize_t i
        if self.carriers == NULL:
            return values
        for i in range(self.n_loaded):
            space[i] = values[self.carriers[i]]
        return space

    cdef Py_ssize_t beyond(self, const double** rows, Py_ssize_t size, double small) noexcept nogil:
        """Put in ``found`` the people with an entry beyond ``small`` in any row, and count them."""
        cdef Py_ssize_t row
        memset(&self.flags[0], 0, self.n_people)
        for row in range(size):
            flag_beyond(rows[row], self.n_people, small, &self.flags[0])
        return flagged(&self.flags[0], self.n_people, &self.found[0])


cdef vectorised flag_beyond(
    const double* x, Py_ssize_t n, double small, uint8_t* flags
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        flags[i] |= fabs(x[i]) > small


def information(
    Columns columns, const double[::1] trait, const double[:, ::1] means, const int64_t[::1] fit
):
    """Each test's logistic information matrix and scores, at the row ``fit`` of ``means``."""
    cdef Py_ssize_t test, i, known, size = columns.size, n = columns.n_people
    matrices, scores = np.zeros((columns.n_tests, size, size)), np.zeros((columns.n_tests, size))
    cdef double[:, :, ::1] matrix = matrices
    cdef double[:, ::1] score = scores, work = aligned_empty(4, (n + 7) // 8 * 8)
    with nogil:
        for test in range(columns.n_tests):
            known = columns.n_covariates if test and fit[test] == fit[test - 1] else 0
            if known:
                memcpy(&matrix[test, 0, 0], &matrix[test - 1, 0, 0], 8 * size * known)
                memcpy(&score[test, 0], &score[test - 1, 0], 8 * known)
            for i in range(0 if known else n):
                work[0, i] = means[fit[test], i] * (1 - means[fit[test], i])
                work[1, i] = trait[i] - means[fit[test], i]
            if not known:
                columns.load(test)
                normal_equations(
                    columns.rows, 0, size, n, &work[0, 0], &work[1, 0], &matrix[test, 0, 0],
                    &score[test, 0],
                )
            # Even then the terms come from the carriers, so that a test's place changes no digit.
            if not columns.load_carriers(test):
                if not known:
                    continue
                columns.load(test)
            normal_equations(
                columns.rows, columns.n_covariates, size, columns.n_loaded,
                columns.of_loaded(&work[0, 0], &work[2, 0]),
                columns.of_loaded(&work[1, 0], &work[3, 0]), &matrix[test, 0, 0], &score[test, 0],
            )
    return matrices, scores


cdef void combine(
    const double** rows, const double* weights, Py_ssize_t size, Py_ssize_t n, double* out
) noexcept nogil:
    """Add the weighted sum of ``size`` rows to ``out``."""
    add_weighted(rows, weights, size, n, out)


cdef vectorised add_weighted(
    const double** rows, const double* weights, Py_ssize_t size, Py_ssize_t n, double* out
) noexcept nogil:
    cdef Py_ssize_t group, row, i
    cdef const double* x[3]
    cdef double w[3]
    for group in range((size + 2) // 3):  # three rows to a pass, filled up with weights of 0
        for i in range(3):
            row = min(3 * group + i, size - 1)
            x[i], w[i] = rows[row], weights[row] if row == 3 * group + i else 0
        for i in range(n):
            out[i] += w[0] * x[0][i] + w[1] * x[1][i] + w[2] * x[2][i]


cdef void normal_equations(
    const double** rows, Py_ssize_t first, Py_ssize_t size, Py_ssize_t n, const double* weights,
    const double* residuals, double* information, double* scores,
) noexcept nogil:
    """X'WX and X'r. The entries among the ``first`` rows of X are left as they are."""
    cdef Py_ssize_t a, b
    memset(information + first * size, 0, 8 * size * (size - first))
    memset(scores + first, 0, 8 * (size - first))
    add_tiles(rows, first, size, n, weights, residuals, information, scores)
    for a in range(first, size):
        for b in range(a):
            information[b * size + a] = information[a * size + b]


cdef vectorised add_tiles(
    const double** rows, Py_ssize_t first, Py_ssize_t size, Py_ssize_t n, const double* weights,
    const double* residuals, double* information, double* scores,
) noexcept nogil:
    """Three rows by three at a time, with the last row again where there are fewer."""
    cdef Py_ssize_t tile, down, across, a, b, top, stop
    cdef const double* left[3]
    cdef const double* right[3]
    cdef double sums[12]
    for tile in range((n + TILE - 1) // TILE):
        stop = min(TILE * (tile + 1), n)
        for down in range((size - first + 2) // 3):
            top = first + 3 * down
            for across in range(min(top + 2, size - 1) // 3 + 1):
                for a in range(3):
                    left[a], right[a] = rows[min(top + a, size - 1)], rows[min(3 * across + a, size - 1)]
                vector_nine_dots(left, right, weights, residuals, TILE * tile, stop, sums)
                for a in range(top, min(top + 3, size)):
                    scores[a] += 0 if across else sums[4 * (a - top) + 3]
                    for b in range(3 * across, min(3 * across + 3, a + 1)):
                        information[a * size + b] += sums[4 * (a - top) + b % 3]
