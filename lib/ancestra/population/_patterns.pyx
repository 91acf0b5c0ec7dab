"""Products with a matrix of calls, by tables that have a row for each pattern of a few calls."""

from cython cimport floating
from libc.stdint cimport uint8_t
from libc.string cimport memset

from ancestra.core._vector cimport inlined, vectorised

cdef extern from *:
    int __builtin_ctz(unsigned int) nogil

# A row of a table has ROW_BYTES, and BATCH tables are in use at once. Each table has a spare row,
# so that their first rows, which are the most used, fall in different sets of the cache.
cpdef enum:
    ROW_BYTES = 256
    WIDEST = ROW_BYTES >> 2  # values in a row
    BATCH = 8
    TABLE_ROWS = 257


def add_by_person(
    const uint8_t[:, ::1] patterns, const floating[:, :, ::1] levels,
    const floating[:, :, ::1] values, floating[:, ::1] tables, floating[:, ::1] out,
):
    """Add to ``out[person]`` the sum of ``levels[group, i, call] * values[group, i]``."""
    cdef Py_ssize_t batch, k, group
    with nogil:
        for batch in range(patterns.shape[0] // BATCH):
            for k in range(BATCH):
                group = BATCH * batch + k
                tabulate(
                    &levels[group, 0, 0], levels.shape[1], levels.shape[2], &values[group, 0, 0],
                    &tables[TABLE_ROWS * k, 0],
                )
            look_up(
                &patterns[BATCH * batch, 0], patterns.shape[1], out.shape[0], &tables[0, 0],
                &out[0, 0],
            )


def add_by_variant(
    const uint8_t[:, ::1] patterns, const floating[:, :, ::1] levels,
    const floating[:, ::1] values, floating[:, ::1] tables, floating[:, :, ::1] out,
):
    """Add to ``out[group, i]`` the sum of ``levels[group, i, call] * values[person]``."""
    cdef Py_ssize_t batch, k, group
    with nogil:
        for batch in range(patterns.shape[0] // BATCH):
            memset(&tables[0, 0], 0, BATCH * TABLE_ROWS * ROW_BYTES)
            collect(&patterns[BATCH * batch, 0], patterns.shape[1], &values[0, 0], &tables[0, 0])
            for k in range(BATCH):
                group = BATCH * batch + k
                fold(
                    &levels[group, 0, 0], levels.shape[1], levels.shape[2],
                    &tables[TABLE_ROWS * k, 0], &out[group, 0, 0],
                )


def add_missing(
    const uint8_t[:, ::1] patterns, const floating[:, ::1] left, const floating[:, ::1] right,
    const floating[:, ::1] values, floating[:, ::1] out,
):
    """Add ``left[variant] @ right[person] * values[variant]`` to ``out[person]``, if uncalled.

    The patterns have four digits, of which 3 is a missing call.
    """
    cdef Py_ssize_t person, group, variant, k
    cdef unsigned int missing
    cdef floating weight
    with nogil:
        for person in range(out.shape[0]):
            for group in range(patterns.shape[0]):
                missing = patterns[group, person] & patterns[group, person] >> 1 & 0b01010101
                while missing:
                    variant, weight = 4 * group + __builtin_ctz(missing) // 2, 0
                    for k in range(left.shape[1]):
                        weight += left[variant, k] * right[person, k]
                    add_multiple(weight, &values[variant, 0], out.shape[1], &out[person, 0])
                    missing &= missing - 1


cdef vectorised add_multiple(
    floating weight, const floating* values, Py_ssize_t n, floating* out
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] += weight * values[i]


cdef vectorised tabulate(
    const floating* levels, int n_digits, int base, const floating* values, floating* table
) noexcept nogil:
    """Each digit makes ``base`` rows of every row so far. The first digit is the lowest."""
    cdef Py_ssize_t digit, call, row, n_rows = 1, width = ROW_BYTES // sizeof(floating)
    memset(table, 0, ROW_BYTES)
    for digit in range(n_digits):
        for call in range(base - 1, -1, -1):
            for row in range(n_rows):
                add(
                    table + width * row, levels[base * digit + call], values + width * digit,
                    table + width * (n_rows * call + row),
                )
        n_rows *= base


cdef vectorised fold(
    const floating* levels, int n_digits, int base, floating* table, floating* out
) noexcept nogil:
    """The transpose of ``tabulate``."""
    cdef Py_ssize_t digit, call, row, n_rows = 1, width = ROW_BYTES // sizeof(floating)
    cdef floating* own
    for digit in range(n_digits):
        n_rows *= base
    for digit in range(n_digits - 1, -1, -1):
        n_rows //= base
        for call in range(base):
            for row in range(n_rows):
                own = table + width * (n_rows * call + row)
                add(out + width * digit, levels[base * digit + call], own, out + width * digit)
                if call:
                    add(table + width * row, 1, own, table + width * row)


cdef vectorised look_up(
    const uint8_t* patterns, Py_ssize_t stride, Py_ssize_t n, const floating* tables, floating* out
) noexcept nogil:
    cdef Py_ssize_t person, k, i, width = ROW_BYTES // sizeof(floating)
    cdef floating total[WIDEST]
    cdef const floating* rows[BATCH]
    for person in range(n):
        for k in range(BATCH):
            rows[k] = tables + width * (TABLE_ROWS * k + patterns[stride * k + person])
        for i in range(width):
            total[i] = rows[0][i]
            for k in range(1, BATCH):
                total[i] += rows[k][i]
        for i in range(width):
            out[width * person + i] += total[i]


cdef vectorised collect(
    const uint8_t* patterns, Py_ssize_t n, const floating* values, floating* tables
) noexcept nogil:
    """The transpose of ``look_up``."""
    cdef Py_ssize_t person, k, width = ROW_BYTES // sizeof(floating)
    cdef floating* row
    for person in range(n):
        for k in range(BATCH):
            row = tables + width * (TABLE_ROWS * k + patterns[n * k + person])
            add(row, 1, values + width * person, row)


cdef inlined add(
    const floating* a, floating weight, const floating* b, floating* out
) noexcept nogil:
    """The row a + weight b. ``out`` may be ``a``."""
    cdef floating total[WIDEST]
    cdef Py_ssize_t i, width = ROW_BYTES // sizeof(floating)
    for i in range(width):
        total[i] = a[i] + weight * b[i]
    for i in range(width):
        out[i] = total[i]
