from libc.stdint cimport int32_t, int64_t, uint8_t


cdef class Columns:
    cdef readonly Py_ssize_t n_tests, n_people, n_covariates, n_terms, size
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] people
    cdef const float[::1] values
    cdef const int64_t[:, ::1] index
    cdef const int64_t[::1] slots
    cdef const double[:, :] design
    cdef double[:, ::1] terms, picked
    cdef const int32_t* carriers  # the people who are loaded, or NULL for everyone
    cdef Py_ssize_t n_loaded
    cdef uint8_t[::1] flags
    cdef int32_t[::1] found  # the people whom ``beyond`` last listed
    cdef const double** rows  # the covariates, and then the terms of the test that is loaded

    cdef void load(self, Py_ssize_t test) noexcept nogil
    cdef bint load_carriers(self, Py_ssize_t test) noexcept nogil
    cdef const double* of_loaded(self, const double* values, double* space) noexcept nogil
    cdef Py_ssize_t beyond(self, const double** rows, Py_ssize_t size, double small) noexcept nogil


cdef void combine(
    const double** rows, const double* weights, Py_ssize_t size, Py_ssize_t n, double* out
) noexcept nogil

cdef void normal_equations(
    const double** rows, Py_ssize_t first, Py_ssize_t size, Py_ssize_t n, const double* weights,
    const double* residuals, double* information, double* scores,
) noexcept nogil
