"""List the places of the set flags in an array of bytes, without a branch for each."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from ancestra.core._vector cimport has_vector_count, vector_places, vectorised

# For each byte, the places of its set bits and their number.
cdef int32_t PLACES[256][8]
cdef uint8_t N_PLACES[256]
for byte in range(256):
    places = [bit for bit in range(8) if byte >> bit & 1]
    PLACES[byte], N_PLACES[byte] = places + [0] * (8 - len(places)), len(places)


cdef Py_ssize_t flagged(const uint8_t* flags, Py_ssize_t n, int32_t* places) noexcept nogil:
    """List the flags that are 1. Behind ``n``, there must be 64 flags of 0 and room for 8 places."""
    cdef int64_t found = 0
    if has_vector_count():
        vector_places(flags, (n + 63) // 64, places, &found)
    else:
        find_flags(flags, (n + 63) // 64, places, &found)
    return found


cdef vectorised find_flags(
    const uint8_t* flags, Py_ssize_t n_blocks, int32_t* out, int64_t* count
) noexcept nogil:
    cdef Py_ssize_t i, block, word, found = 0
    cdef uint64_t bits
    cdef uint64_t words[8]
    cdef int32_t places[8]
    for block in range(n_blocks):
        memcpy(words, flags + 64 * block, 64)
        bits = 0
        for word in range(8):
            bits |= words[word]
        for word in range(8 if bits else 0):
            bits = words[word] * 0x0102040810204080ULL >> 56  # one bit from each of eight bytes
            for i in range(8):
                places[i] = PLACES[bits][i] + <int32_t> (64 * block + 8 * word)
            memcpy(out + found, places, 32)
            found += N_PLACES[bits]
    count[0] = found
