"""The sample cells of one VCF line, where a scan of a VCF spends most of its time."""

from libc.math cimport NAN
from libc.stdint cimport int8_t, uint8_t, uint32_t
from libc.string cimport memcmp, memcpy

from ancestra.core._vector cimport vectorised
from ancestra.formats._numbers cimport read_number


def read_calls(
    bytes line, Py_ssize_t start, int8_t[:, ::1] alleles, uint8_t[::1] unphased
):
    """Read GT, the first field of each cell. A haploid call counts as two copies.

    It returns -1, or the first sample whose cell is wrong; one past the last if there are more.
    """
    cdef const char* p = <const char*> line + start
    cdef const char* end = <const char*> line + len(line)
    cdef Py_ssize_t person, n = alleles.shape[0]
    cdef uint32_t wrong = 1
    cdef int8_t first, second
    cdef char mark
    if end - p == 4 * n - 1:
        read_plain(p, n - 1, &alleles[0, 0], &unphased[0], &wrong)
    for person in range(0 if wrong else n - 1, n):
        if not wrong:
            p = end - 3
        first = second = allele(p[0]) if p < end else 2
        mark, p = p[1] if p < end else 0, p + 1
        if mark == b"|" or mark == b"/":
            second, p = allele(p[1]), p + 2
        if first == 2 or second == 2 or (p < end and p[0] != b":" and p[0] != b"\t"):
            return person
        alleles[person, 0], alleles[person, 1] = first, second
        unphased[person] = mark == b"/" and first + second == 1
        p = next_cell(p, end)
    return -1 if p > end else n


def read_field(bytes line, Py_ssize_t start, int field, float[::1] values):
    """Read a numeric field, as NaN where it is ".", empty or dropped.

    It returns as ``read_calls``.
    """
    cdef const char* p = <const char*> line + start
    cdef const char* end = <const char*> line + len(line)
    cdef Py_ssize_t fault
    with nogil:
        fault = read_cells(p, end, field, &values[0], values.shape[0])
    return fault


cdef Py_ssize_t read_cells(
    const char* p, const char* end, int field, float* values, Py_ssize_t n
) noexcept nogil:
    """Most people have no copy of the allele, and the same text, so that is read only once."""
    cdef const char* cell
    cdef const char* first
    cdef const char* zero = NULL
    cdef double value
    cdef Py_ssize_t person, length = 0
    cdef int seen
    cdef bint is_missing
    for person in range(n):
        if p > end:
            return person
        if zero and length <= end - p and are_equal(p, zero, length):
            values[person], p = 0, p + length
            continue
        seen, cell, first = 0, p, p
        while p < end and p[0] != b"\t" and (p[0] != b":" or seen < field):
            if p[0] == b":":
                seen, first = seen + 1, p + 1
            p += 1
        value = NAN
        is_missing = first[0] == b"." if p - first == 1 else p == first and seen > 0
        if seen == field and not is_missing:
            if not read_number(first, p - first, b".", &value):
                return person
        values[person], p = value, next_cell(p, end)
        if value == 0:
            zero, length = cell, p - cell
    return -1 if p > end else n


cdef inline bint are_equal(const char* a, const char* b, Py_ssize_t n) noexcept nogil:
    """Comparisons of a fixed size need no call."""
    if 8 <= n <= 16:
        return memcmp(a, b, 8) == 0 and memcmp(a + n - 8, b + n - 8, 8) == 0
    if 4 <= n < 8:
        return memcmp(a, b, 4) == 0 and memcmp(a + n - 4, b + n - 4, 4) == 0
    return memcmp(a, b, n) == 0


cdef inline int8_t allele(char c) noexcept nogil:
    return c - 48 if c == b"0" or c == b"1" else -1 if c == b"." else 2


cdef inline const char* next_cell(const char* p, const char* end) noexcept nogil:
    while p < end and p[0] != b"\t":
        p += 1
    return p + 1


cdef vectorised read_plain(
    const char* p, Py_ssize_t n, int8_t* alleles, uint8_t* unphased, uint32_t* wrong
) noexcept nogil:
    """Cells like "0|1" and a tab, four bytes each. ``wrong`` is left 0 if all were so."""
    cdef uint32_t cell, slash, faults = 0
    cdef Py_ssize_t i
    for i in range(n):
        memcpy(&cell, p + 4 * i, 4)
        slash = (cell & 0xFFFEFFFEu) == 0x09302F30u
        faults |= ((cell & 0xFFFEFFFEu) != 0x09307C30u) & (slash ^ 1)
        alleles[2 * i], alleles[2 * i + 1] = cell & 1, cell >> 16 & 1
        unphased[i] = slash & (cell ^ cell >> 16)
    wrong[0] = faults
