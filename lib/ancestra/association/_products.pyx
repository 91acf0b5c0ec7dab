"""Sums over the carriers of an allele: the linear and quadratic forms of a score test."""

import numpy as np

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from ancestra.core._vector cimport vector_add_rows, vectorised

cdef enum:
    BLOCK = 8192  # people whose rows of a table stay in the second-level cache together


def column_sums(carriers, const double[:, :, ::1] table):
    """Each column, and then each squared, times a table of shape ``(n_groups, n_people, 8)``."""
    cdef const int64_t[::1] starts = carriers.starts
    cdef const int32_t[::1] people = carriers.people
    cdef const float[::1] values = carriers.values
    result = np.zeros((starts.shape[0] - 1, table.shape[0], 16))
    cdef double[:, :, ::1] out = result
    cdef int64_t[::1] low = np.array(carriers.starts, np.int64), high = np.array(low)
    cdef Py_ssize_t block, group, column
    with nogil:
        for block in range(1 + table.shape[1] // BLOCK):
            for column in range(out.shape[0]):
                low[column] = high[column]
                high[column] = first_from(
                    &people[0], low[column], starts[column + 1], (block + 1) * BLOCK
                )
            for group in range(table.shape[0]):
                for column in range(out.shape[0]):
                    add_rows(
                        &table[group, 0, 0], &people[low[column]], &values[low[column]],
                        high[column] - low[column], &out[column, group, 0],
                    )
    return [x.reshape(len(x), 8 * table.shape[0]) for x in np.split(result, 2, axis=2)]


cdef inline Py_ssize_t first_from(
    const int32_t* people, Py_ssize_t low, Py_ssize_t high, Py_ssize_t person
) noexcept nogil:
    """The first place from ``low`` to ``high`` of someone who is not before ``person``."""
    if low == high or people[high - 1] < person:
        return high
    while low < high:
        if people[(low + high) // 2] < person:
            low = (low + high) // 2 + 1
        else:
            high = (low + high) // 2
    return low


cdef vectorised add_rows(
    const double* table, const int32_t* people, const float* values, Py_ssize_t n, double* out
) noexcept nogil:
    vector_add_rows(table, people, values, n, out)


def cross_products(
    carriers, const int64_t[::1] left, const int64_t[::1] right, const double[::1] diagonal,
    const int32_t[::1] first, const int32_t[::1] relatives, const double[::1] weights,
):
    """left' S right, for each pair of columns. It is fastest with equal ``right`` ones together.

    S has this ``diagonal``, and off it the compressed rows ``first``, ``relatives``, ``weights``.
    """
    cdef const int64_t[::1] starts = carriers.starts
    cdef const int32_t[::1] people = carriers.people
    cdef const float[::1] values = carriers.values
    cdef Py_ssize_t pair, i, j, person, n_related, held = -1, n = diagonal.shape[0]
    result = np.empty(left.shape[0])
    cdef double[::1] out = result, image = np.zeros(n)  # S times the column that is held
    cdef int64_t[::1] related = np.empty(n + 1, np.int64)
    with nogil:
        for pair in range(left.shape[0]):
            if right[pair] != held:
                if held >= 0 and 64 * (starts[held + 1] - starts[held]) > n:
                    memset(&image[0], 0, 8 * n)
                elif held >= 0:
                    for i in range(starts[held], starts[held + 1]):
                        image[people[i]] = 0
                        for j in range(first[people[i]], first[people[i] + 1]):
                            image[relatives[j]] = 0
                held, n_related = right[pair], 0
                for i in range(starts[held], starts[held + 1]):
                    person = people[i]
                    image[person] = diagonal[person] * values[i]
                    related[n_related] = i
                    n_related += first[person + 1] > first[person]
                for i in range(n_related):
                    person = people[related[i]]
                    for j in range(first[person], first[person + 1]):
                        image[relatives[j]] += weights[j] * values[related[i]]
            i, j = starts[left[pair]], starts[left[pair] + 1]
            out[pair] = weighted_sum(&image[0], &people[i], &values[i], j - i)
    return result


cdef inline double weighted_sum(
    const double* x, const int32_t* people, const float* values, Py_ssize_t n
) noexcept nogil:
    """Four sums run side by side, which is faster than a vector's gather."""
    cdef double sums[4]
    cdef Py_ssize_t i, j
    sums[0] = sums[1] = sums[2] = sums[3] = 0
    for i in range(n // 4):
        for j in range(4):
            sums[j] += x[people[4 * i + j]] * values[4 * i + j]
    for i in range(n - n % 4, n):
        sums[0] += x[people[i]] * values[i]
    return (sums[0] + sums[1]) + (sums[2] + sums[3])
