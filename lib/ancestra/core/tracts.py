"""Local ancestry: the ancestry of each haplotype in each window of the genome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ancestra.core.arrays import Floats, Integers

MAX_ANCESTRIES = 32
UNCOVERED = -1


@dataclass(frozen=True)
class Tracts:
    """Windows of one chromosome, in order.

    A window holds the positions from its ``start`` up to its ``end``, and the end too unless the
    next window starts there. ``centimorgans`` has both ends of each window. ``codes`` has shape
    ``(n_windows, n_people, 2)``, and indexes ``ancestries``.

    >>> codes = np.array([[[0, 0]], [[0, 1]]])
    >>> tracts = Tracts("1", ("A", "B"), np.array([5, 8]), np.array([8, 9]), np.eye(2), codes)
    >>> tracts.at(np.array([4, 5, 8, 9, 10]))[:, 0, 1].tolist()
    [-1, 0, 1, 1, -1]
    """

    chromosome: str
    ancestries: tuple[str, ...]
    start: Integers
    end: Integers
    centimorgans: Floats
    codes: Integers

    @classmethod
    def between(
        cls,
        chromosome: str,
        ancestries: Sequence[str],
        edges: Integers,
        centimorgans: Floats,
        codes: Integers,
    ) -> "Tracts":
        """From windows that meet at ``edges``. Those in which nothing changes are merged."""
        changes = np.flatnonzero((codes[1:] != codes[:-1]).any(axis=(1, 2))) + 1
        first, last = np.append(0, changes), np.append(changes, len(codes))
        both = np.column_stack([centimorgans[first], centimorgans[last]])
        return cls(chromosome, tuple(ancestries), edges[first], edges[last], both, codes[first])

    def window_of(self, positions: Integers) -> Integers:
        """Each position's window, or -1 where none covers it."""
        return _window_of(self.start, self.end, positions)

    def at(self, positions: Integers) -> Integers:
        """Codes of shape ``(n_positions, n_people, 2)``, with -1 where no window covers."""
        window = self.window_of(positions)
        codes = self.codes[window]
        codes[window == UNCOVERED] = UNCOVERED
        return codes

    def of_people(self, people: Integers) -> "Tracts":
        return replace(self, codes=self.codes[:, people])

    def lengths(self) -> Floats:
        """Each person's centimorgans of each ancestry, over both haplotypes."""
        width = np.diff(self.centimorgans)[:, 0]
        flags = (self.codes == code for code in range(len(self.ancestries)))
        return np.column_stack([width @ np.add(x[..., 0], x[..., 1], dtype=float) for x in flags])


@dataclass(frozen=True)
class Switches:
    """The same windows as ``Tracts``, holding only the ``haplotypes`` whose code changes in each.

    Window i's changes begin at ``offsets[i]``, and in the first window every haplotype changes.
    So the size follows the number of tracts, however many windows there are.
    """

    chromosome: str
    ancestries: tuple[str, ...]
    start: Integers
    end: Integers
    centimorgans: Floats
    offsets: Integers
    haplotypes: Integers
    codes: Integers

    def window_of(self, positions: Integers) -> Integers:
        return _window_of(self.start, self.end, positions)

    def codes_of(self, windows: Integers) -> Integers:
        """Of shape ``(n_windows, n_people, 2)``, for windows in ascending order."""
        codes, done = np.empty((len(windows), self.offsets[1]), np.int8), 0
        for row, stop in enumerate(self.offsets[windows + 1].tolist()):
            codes[row] = codes[row - 1] if row else 0
            # Of several values for one place, NumPy keeps the last.
            codes[row][self.haplotypes[done:stop]], done = self.codes[done:stop], stop
        return codes.reshape(len(windows), self.offsets[1] // 2, 2)

    def tracts(self) -> Tracts:
        codes = self.codes_of(np.arange(len(self.start)))
        windows = self.start, self.end, self.centimorgans
        return Tracts(self.chromosome, self.ancestries, *windows, codes)


def _window_of(start: Integers, end: Integers, positions: Integers) -> Integers:
    window = np.searchsorted(start, positions, side="right") - 1
    return np.where(positions <= end[window], window, UNCOVERED)


def used_windows(window: Integers) -> tuple[Integers, Integers]:
    """The different windows of some variants, and each variant's place among them or -1.

    >>> [part.tolist() for part in used_windows(np.array([7, -1, 3, 7]))]
    [[3, 7], [1, -1, 0, 1]]
    """
    used = np.unique(window[window != UNCOVERED])
    return used, np.where(window == UNCOVERED, UNCOVERED, np.searchsorted(used, window))
