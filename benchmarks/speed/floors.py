"""The least that a job could take: reading its bytes, or its arithmetic at the machine's peak."""

import time
from functools import cache

import numpy as np
from threadpoolctl import threadpool_limits
from xopen import xopen


@cache
def peak_rate(threads=1):
    """Operations a second in a product of matrices of doubles."""
    matrix, seconds = np.ones((2000, 2000)), []
    with threadpool_limits(threads):
        for _ in range(5):
            start = time.perf_counter()
            matrix @ (matrix + 1)
            seconds.append(time.perf_counter() - start)
    return 2 * len(matrix) ** 3 / min(seconds)


def floor(job):
    """CPU seconds. Reading includes decompression, and counts once the disk's cache is warm."""
    return max(min(_reading(job.reads) for _ in range(2)), job.operations / peak_rate())


def _reading(names):
    start, buffer = time.process_time(), bytearray(1 << 18)
    for name in names:
        with xopen(name, "rb", threads=0) as stream:
            while stream.readinto(buffer):
                pass
    return time.process_time() - start
