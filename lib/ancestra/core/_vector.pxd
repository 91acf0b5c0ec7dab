# A `cdef vectorised f(...)` returns nothing and is compiled for SSE2, AVX2 and AVX-512.
# A `cdef inlined g(...)` returns nothing and takes on the instruction set of its caller.
# A `cdef counts_bits h(...)` returns nothing and may be called only if `has_vector_count()`.

from libc.stdint cimport int32_t, int64_t, uint8_t

cdef extern from "_vector.h" nogil:
    ctypedef void vectorised "VECTORISED_VOID"
    ctypedef void inlined "INLINED_VOID"
    ctypedef void counts_bits "COUNTS_BITS_VOID"
    bint has_vector_count()
    void vector_places(const uint8_t* flags, int64_t n_blocks, int32_t* out, int64_t* count)
    double vector_exp(double x, double limit)
    double vector_sum(const double* x)
    double vector_log(double x)
    double vector_dot(const double* a, const double* b, int64_t n)
    void vector_nine_dots(
        const double** left, const double** right, const double* weights, const double* other,
        int64_t start, int64_t stop, double* out,
    )
    void vector_add_rows(
        const double* table, const int32_t* rows, const float* weights, int64_t n, double* out
    )
