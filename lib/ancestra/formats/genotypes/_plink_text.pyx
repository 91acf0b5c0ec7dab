"""Split the lines of PLINK's lists, of which a genome has tens of millions."""

import numpy as np

from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t
from libc.string cimport memcmp


def split_lines(str text, list wanted, Py_ssize_t position):
    """The cells of the lines that are not blank and do not start with #. The last must have its end.

    It gives an array of cells for each of the ``wanted`` places, and for each row its line, its
    number of cells, and the whole number at the place ``position``, or else -1.
    """
    cdef Py_ssize_t line, size, cell, place, row = 0, n_lines = text.count("\n")
    texts, facts = np.empty((len(wanted), n_lines), object), np.empty((3, n_lines), np.int64)
    cdef object[:, ::1] columns = texts
    cdef int64_t[:, ::1] out = facts
    cdef int64_t[::1] column_of = np.full(max(wanted, default=0) + 1, -1)
    cdef int64_t[:, ::1] above = np.zeros((len(wanted), 2), np.int64)  # its start and its length
    for cell, place in enumerate(wanted):
        column_of[place] = cell
    cdef const unsigned char* start = <const unsigned char*> PyUnicode_AsUTF8AndSize(text, &size)
    cdef const unsigned char* p = start
    cdef const unsigned char* first
    cdef int64_t column
    cdef bint is_comment
    for line in range(n_lines):
        is_comment, cell, out[2, row] = p[0] == b"#", 0, -1
        while True:
            first = p
            while p[0] > 32:
                p += 1
            if p > first and not is_comment:
                if cell == position:
                    out[2, row] = whole_number(first, p - first)
                elif cell < column_of.shape[0] and column_of[cell] >= 0:
                    column, size = column_of[cell], p - first
                    # A cell that repeats the one above, as a chromosome does, is the same object.
                    if size == above[column, 1] and are_equal(first, start + above[column, 0], size):
                        columns[column, row] = columns[column, row - 1]
                    else:
                        columns[column, row] = PyUnicode_DecodeUTF8(<const char*> first, size, NULL)
                    above[column, 0], above[column, 1] = first - start, size
                cell += 1
            p += 1
            if (p - 1)[0] == 10:
                break
        out[0, row], out[1, row] = line, cell
        row += cell > 0
    return texts[:, :row], *facts[:, :row]


cdef inline bint are_equal(const unsigned char* a, const unsigned char* b, Py_ssize_t n) noexcept:
    return a[n - 1] == b[n - 1] and (n == 1 or memcmp(a, b, n) == 0)


cdef inline int64_t whole_number(const unsigned char* text, Py_ssize_t length) noexcept:
    cdef int64_t value = 0
    cdef Py_ssize_t i
    for i in range(length):
        if i == 18 or not 48 <= text[i] <= 57:
            return -1
        value = 10 * value + text[i] - 48
    return value
