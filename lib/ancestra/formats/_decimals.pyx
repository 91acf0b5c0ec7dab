"""Put numbers of ten significant digits into rows of text, and p-values that never underflow."""

import numpy as np

from libc.math cimport INFINITY, fabs, floor
from libc.stdint cimport int64_t, uint8_t, uint64_t, uintptr_t
from libc.string cimport memcpy

from ancestra.core._vector cimport vector_exp

cdef enum:
    ROOM = 32  # for a number, with what its fixed-size copies write behind it
    LOWEST = -290  # the exponent of the least number that is scaled in one step

cpdef enum:
    TEXT
    NUMBER
    LOG10

cdef double SCALES[600]  # by the exponent, what leaves ten digits before the point
cdef char QUARTETS[10_000][4]
SCALES[:] = [float(f"1e{9 - LOWEST - i}") for i in range(600)]
np.asarray(<char[:10_000, :4]> &QUARTETS[0][0]).view("u1")[:] = (
    48 + np.arange(10_000)[:, None] // [1000, 100, 10, 1] % 10
)


def joined_rows(list parts, const uint8_t[::1] kinds, Py_ssize_t n_rows, bytes missing):
    """Rows with a tab between their ``parts``, which are contiguous arrays.

    TEXT is the bytes of ``n_rows`` lines. A NUMBER is a double, and LOG10 that of the one to write.
    """
    cdef uintptr_t[::1] cursors = np.array([x.ctypes.data for x in parts], np.uintp)
    result = np.empty(sum([x.nbytes if x.itemsize == 1 else ROOM * len(x) for x in parts]) + 1, "u1")
    cdef uint8_t[::1] space = result
    cdef char* out = <char*> &space[0]
    cdef const char* absent = missing
    cdef Py_ssize_t row, part, absent_size = len(missing)
    cdef double value
    with nogil:
        for row in range(n_rows):
            for part in range(kinds.shape[0]):
                if kinds[part] == TEXT:
                    out = copy_line(<const char**> &cursors[part], out)
                elif (value := (<const double*> cursors[part])[row]) != value:
                    out = <char*> memcpy(out, absent, absent_size) + absent_size
                else:
                    out = write_power(value, out) if kinds[part] == LOG10 else write(value, out)
                out[0] = 9 if part + 1 < kinds.shape[0] else 10
                out += 1
    return result[: out - <char*> &space[0]]


cdef inline char* copy_line(const char** cursor, char* out) noexcept nogil:
    """A line does not end between quotes."""
    cdef const char* p = cursor[0]
    cdef bint is_quoted = False
    while p[0] != 10 or is_quoted:
        is_quoted ^= p[0] == 34
        out[0] = p[0]
        p, out = p + 1, out + 1
    cursor[0] = p + 1
    return out


cdef inline char* write(double value, char* out) noexcept nogil:
    cdef double size = fabs(value)
    cdef int64_t bits, exponent, shift = 0
    out[0] = b"-"
    out += value < 0
    if size == 0 or size == INFINITY:
        return <char*> memcpy(out, <const char*> b"inf" if size else <const char*> b"0.0", 3) + 3
    if size < 1e-280:
        size, shift = size * 1e100, -100
    memcpy(&bits, &size, 8)
    exponent = ((bits >> 52) - 1023) * 78913 >> 18  # times log10(2), which may be 1 too low
    exponent += size * SCALES[exponent - LOWEST] >= 1e10
    return write_digits(size * SCALES[exponent - LOWEST], exponent + shift, out)


cdef inline char* write_power(double log10, char* out) noexcept nogil:
    if not fabs(log10) < 1e15:
        return write(INFINITY if log10 > 0 else 0, out)
    cdef double exponent = floor(log10)
    return write_digits(
        1e9 * vector_exp(2.302585092994046 * (log10 - exponent), 3), <int64_t> exponent, out
    )


cdef inline char* write_digits(double scaled, int64_t exponent, char* out) noexcept nogil:
    """``scaled`` has ten digits before the point. Zeros at the end are left out."""
    cdef uint64_t whole = <int64_t> (scaled + 0.5)
    cdef char text[28]
    cdef char* digits = text + 2
    cdef int64_t n = 10, point
    if whole == 10_000_000_000ULL:
        whole, exponent = whole // 10, exponent + 1
    memcpy(text, QUARTETS[whole // 100_000_000], 4)
    memcpy(text + 4, QUARTETS[whole // 10_000 % 10_000], 4)
    memcpy(text + 8, QUARTETS[whole % 10_000], 4)
    while digits[n - 1] == b"0":
        n -= 1
    if -6 < exponent < 0:
        memcpy(out, <const char*> b"0.000000", 8)
        memcpy(out + 1 - exponent, digits, 10)
        return out + 1 - exponent + n
    point = exponent + 1 if 0 <= exponent < 9 else 1
    memcpy(out, digits, 10)
    memcpy(out + point + 1, digits + point, 10)
    out[point] = b"."
    out += max(n, point + 1) + 1
    return out if point == exponent + 1 else write_exponent(exponent, out)


cdef char* write_exponent(int64_t exponent, char* out) noexcept nogil:
    cdef int64_t size = max(exponent, -exponent), unit = 1
    memcpy(out, <const char*> b"e-", 2)
    out += 1 + (exponent < 0)
    while 10 * unit <= size:
        unit *= 10
    while unit:
        out[0] = 48 + size // unit % 10
        out, unit = out + 1, unit // 10
    return out
