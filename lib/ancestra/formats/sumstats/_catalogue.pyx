"""Every variant of every study once, found by its place or its name and then by its alleles."""

import numpy as np

from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memchr, memcpy

from ancestra.formats.sumstats._site cimport Site, Span

cdef extern from *:
    void __builtin_prefetch(const void*) nogil

# How a row stands to its variant. The first bit says that the alleles trade places.
cpdef enum:
    SAME = 0
    SWAPPED = 1
    OTHER_STRAND = 2
    BOTH = 3
    NEW = 4
    UNCLEAR = 6

cdef enum:
    NO_MATCH = 8
    AHEAD = 24  # rows between asking for memory and using it


cdef struct Entry:
    int64_t place
    uint64_t name
    uint32_t effect
    uint32_t other
    int64_t text  # where its line of name, effect allele and other allele starts
    int16_t latest  # the study that last had it
    int16_t first  # the earliest in the user's order that has it
    int16_t n_studies
    uint8_t turned  # whether that one's effect allele is the other


cdef class Catalogue:
    """``rivals`` pairs each new variant with one of the same name and place but other alleles.

    ``n_moved`` counts the new ones whose name is known at another place.
    """

    cdef Entry* entries
    cdef char* arena
    # Two tables with open addressing, by place and by name. A slot has an entry's index plus 1
    # within ``mask``, and more of its key's hash above, so that a search rarely visits a stranger.
    cdef uint32_t[:, ::1] slots
    cdef uint32_t mask
    cdef int64_t n, n_bytes, n_unplaced
    cdef bint by_name
    cdef readonly list rivals
    cdef readonly int64_t n_moved

    def __init__(self, bint by_name):
        self.by_name, self.rivals = by_name, []

    def __dealloc__(self):
        free(self.entries)
        free(self.arena)

    def __len__(self):
        return self.n

    def close(self):
        """Free what only matching needs."""
        self.slots, self.mask = None, 0

    def match(self, const Site[::1] sites, const uint8_t[::1] block, int study):
        """Each site's variant, and how it stands to that."""
        self.reserve(sites.shape[0], block.shape[0])
        results = np.empty(sites.shape[0], np.int32), np.empty(sites.shape[0], np.uint8)
        cdef int32_t[::1] index = results[0]
        cdef uint8_t[::1] outcome = results[1]
        cdef const char* text = <const char*> &block[0]
        cdef Py_ssize_t row, m = sites.shape[0]
        cdef int32_t found = -1, rival
        cdef const Site* later
        cdef const Entry* sooner
        cdef int how
        with nogil:
            for row in range(m):
                found, how = found + 1, NO_MATCH  # in sorted files it is mostly the next one
                if found < self.n and self.is_plainly(&self.entries[found], &sites[row]):
                    how = self.entries[found].effect != sites[row].effect
                else:
                    # These stand here because GCC drops a call to a function that only prefetches.
                    later = &sites[min(row + AHEAD, m - 1)]
                    __builtin_prefetch(self.home(0, later.place))
                    __builtin_prefetch(self.home(1, later.name))
                    sooner = self.likeliest(&sites[min(row + AHEAD // 2, m - 1)])
                    if sooner:
                        __builtin_prefetch(sooner)
                        __builtin_prefetch(&sooner[1].other)  # which the row after it will try
                    how = self.find(&sites[row], study, False, &found, &rival)
                    if how == NO_MATCH and self.n_unplaced and sites[row].place and sites[row].name:
                        how = self.find(&sites[row], study, True, &found, &rival)
                if how == NO_MATCH:
                    found, how = self.add(&sites[row], text, study), NEW
                    if rival >= 0:
                        with gil:
                            self.rivals.append((found, rival))
                elif how != UNCLEAR:
                    self.take(found, &sites[row], text, study, how & 1)
                index[row], outcome[row] = found, how
        return results

    def facts(self):
        """Each variant's place, number of studies, first study, whether it is turned, and kind.

        That is 1 for A/T and C/G, 2 where an allele is longer than a base, and else 0.
        """
        results = [np.empty(self.n, dtype) for dtype in ("i8", "i2", "i2", "u1", "u1")]
        cdef int64_t[::1] place = results[0]
        cdef int16_t[::1] n_studies = results[1], first = results[2]
        cdef uint8_t[::1] turned = results[3], kind = results[4]
        cdef Entry* entry
        cdef Py_ssize_t i
        for i in range(self.n):
            entry = &self.entries[i]
            place[i], n_studies[i], first[i] = entry.place, entry.n_studies, entry.first
            turned[i] = entry.turned
            kind[i] = 2 if entry.effect > 4 or entry.other > 4 else entry.effect + entry.other == 5
        return results

    def lines(self, const int32_t[::1] index):
        """A line for each of these variants: its name and its two alleles, split by tabs."""
        cdef Py_ssize_t i, n = index.shape[0], size = 0
        cdef const char* line
        cdef int64_t[::1] starts = np.empty(n, np.int64), lengths = np.empty(n, np.int64)
        with nogil:
            for i in range(n):
                starts[i] = self.entries[index[i]].text
            for i in range(n):
                __builtin_prefetch(self.arena + starts[min(i + AHEAD, n - 1)])
                line = self.arena + starts[i]
                lengths[i] = <const char*> memchr(line, 10, self.n_bytes - starts[i]) + 1 - line
                size += lengths[i]
        result = bytearray(size)
        cdef char* out = result
        with nogil:
            for i in range(n):
                memcpy(out, self.arena + starts[i], lengths[i])
                out += lengths[i]
        return bytes(result)

    def spelled(self, const Site[::1] sites, const uint8_t[::1] block):
        """The same lines for sites that stay out of the catalogue."""
        self.reserve(sites.shape[0], block.shape[0])
        cdef int64_t start = self.n_bytes, row
        for row in range(sites.shape[0]):
            self.write(&sites[row], <const char*> &block[0])
        result, self.n_bytes = self.arena[start : self.n_bytes], start
        return result

    cdef inline bint side_of(self, int64_t place, uint64_t name) noexcept nogil:
        return not place or (self.by_name and name)

    cdef inline bint is_plainly(self, const Entry* entry, const Site* site) noexcept nogil:
        if self.side_of(site.place, site.name):
            if entry.name != site.name:
                return False
        elif entry.place != site.place:
            return False
        if entry.effect == site.effect and entry.other == site.other:
            return site.other and (site.effect | site.other < 8 or entry.name == site.name)
        if site.effect | site.other >= 8:
            return False
        return entry.effect == site.other and entry.other == site.effect

    cdef inline uint32_t* home(self, bint side, uint64_t key) noexcept nogil:
        return &self.slots[side, hash_of(key) & self.mask]

    cdef inline Entry* likeliest(self, const Site* site) noexcept nogil:
        cdef bint side = self.side_of(site.place, site.name)
        cdef uint32_t probe = hash_of(site.name if side else site.place)
        return self.candidate(side, &probe)

    cdef inline Entry* candidate(self, bint side, uint32_t* probe) noexcept nogil:
        """The next entry that may have the key whose hash ``probe`` started as.

        After the last it gives NULL, and leaves ``probe`` at a free slot.
        """
        cdef uint32_t held, tag = probe[0] & ~self.mask
        while True:
            held = self.slots[side, probe[0] & self.mask]
            if not held:
                return NULL
            probe[0] = tag | (probe[0] + 1) & self.mask
            if held & ~self.mask == tag:
                return self.entries + (held & self.mask) - 1

    cdef int find(
        self, const Site* site, int study, bint unplaced, int32_t* found, int32_t* rival
    ) noexcept nogil:
        """The best variant at the site's place, or of its name and perhaps ``unplaced``."""
        cdef bint side = unplaced or self.side_of(site.place, site.name), is_named, is_another
        cdef uint64_t key = site.name if side else site.place
        cdef uint32_t probe = hash_of(key)
        cdef int how, rank, best = NO_MATCH, best_rank = 0
        cdef Entry* entry = self.candidate(side, &probe)
        rival[0] = rival[0] if unplaced else -1
        while entry:
            if key == (entry.name if side else entry.place) and not (unplaced and entry.place):
                how, is_named = compare(entry, site), site.name and site.name == entry.name
                is_another = site.name & entry.name & 1 and not is_named  # another rs number
                # An insertion and a deletion can have the same two alleles.
                if how == SWAPPED and site.effect | site.other >= 8:
                    how = NO_MATCH if is_another or entry.latest == study else how
                if is_another and not site.other:
                    how = NO_MATCH
                if how == NO_MATCH:
                    rival[0] = entry - self.entries if is_named else rival[0]
                else:
                    rank = 8 - how if site.other and entry.other else 1 + is_named
                    if is_named and site.name & 1 and site.effect | site.other >= 8:
                        rank += 8
                    if rank > best_rank:
                        best, best_rank, found[0] = how, rank, entry - self.entries
                    elif rank == best_rank and not site.other:
                        best = UNCLEAR
            entry = self.candidate(side, &probe)
        return best

    cdef int32_t add(self, const Site* site, const char* text, int study) noexcept nogil:
        cdef Entry* entry = &self.entries[self.n]
        entry[0] = Entry(site.place, site.name, site.effect, site.other, 0, study, study, 1, 0)
        entry.text = self.n_bytes
        self.write(site, text)
        self.n_unplaced += not site.place
        if site.place:
            self.insert(0, self.n)
        if site.name:
            self.n_moved += self.insert(1, self.n)
        self.n += 1
        return self.n - 1

    cdef inline void take(
        self, int32_t index, const Site* site, const char* text, int study, bint swapped
    ) noexcept nogil:
        cdef Entry* entry = &self.entries[index]
        entry.n_studies += entry.latest != study
        entry.latest = study
        if site.place and not entry.place:
            entry.place, self.n_unplaced = site.place, self.n_unplaced - 1
            self.insert(0, index)
        if study < entry.first:
            entry.first, entry.turned = study, swapped
        if (site.name and not entry.name) or (swapped and not entry.other):
            self.complete(entry, site, text, swapped)

    cdef void complete(
        self, Entry* entry, const Site* site, const char* text, bint swapped
    ) noexcept nogil:
        """Write the entry's line again, with the name or the allele that it lacked."""
        cdef const char* old = self.arena + entry.text
        cdef const char* end = <const char*> memchr(old, 10, self.n_bytes - entry.text)
        entry.text = self.n_bytes
        if site.name and not entry.name:
            entry.name = site.name
            self.insert(1, entry - self.entries)
            self.append_cell(text, site.name_text, 0)
        self.append(old, end - old, 0)
        if swapped and not entry.other:
            entry.other = site.effect
            self.append_cell(text, site.effect_text, 0)
        self.append(NULL, 0, 10)

    cdef inline void write(self, const Site* site, const char* text) noexcept nogil:
        self.append_cell(text, site.name_text, 9)
        self.append_cell(text, site.effect_text, 9)
        self.append_cell(text, site.other_text if site.other else Span(0, 0), 10)

    cdef inline void append_cell(self, const char* text, Span cell, char end) noexcept nogil:
        cdef char* out = self.arena + self.n_bytes
        cdef Py_ssize_t i
        self.append(text + cell.start, cell.length, end)
        for i in range(cell.length):
            out[i] = 32 if <uint8_t> out[i] < 32 else out[i]

    cdef inline void append(self, const char* text, Py_ssize_t length, char end) noexcept nogil:
        if length:
            memcpy(self.arena + self.n_bytes, text, length)
        self.arena[self.n_bytes + length] = end
        self.n_bytes += length + (end != 0)

    cdef bint insert(self, bint side, int32_t index) noexcept nogil:
        """It says whether the name stands at another place. Such a name is listed only once."""
        cdef Entry* entry = &self.entries[index]
        cdef uint32_t probe = hash_of(entry.name if side else entry.place)
        cdef Entry* other = self.candidate(side, &probe)
        while other:
            if side and other.name == entry.name and not self.by_name:
                if other.place and entry.place and other.place != entry.place:
                    return other.first != entry.first
            other = self.candidate(side, &probe)
        self.slots[side, probe & self.mask] = probe & ~self.mask | index + 1
        return False

    cdef reserve(self, int64_t n_sites, int64_t n_bytes):
        if self.n + n_sites >= 2**31 - 1:
            raise MemoryError
        self.entries = <Entry*> grown(self.entries, (self.n + n_sites + 1) * sizeof(Entry))
        # A line is written at most three times, and its three cells may be the same text, as when
        # a name holds the alleles. The room costs nothing until it is used.
        self.arena = <char*> grown(self.arena, 3 * (self.n_bytes + 3 * n_bytes + 3 * n_sites) + 1)
        if 2 * (self.n + n_sites) >= self.mask:
            size = 1 << max(10, int(2 * (self.n + n_sites) + 1).bit_length())
            self.close()
            self.slots, self.mask = np.zeros((2, size), np.uint32), size - 1
            with nogil:
                self.refill()

    cdef void refill(self) noexcept nogil:
        cdef int64_t i
        cdef Entry* later
        for i in range(self.n):
            later = &self.entries[min(i + AHEAD, self.n - 1)]
            __builtin_prefetch(self.home(0, later.place))
            __builtin_prefetch(self.home(1, later.name))
            if self.entries[i].place:
                self.insert(0, i)
            if self.entries[i].name:
                self.insert(1, i)


cdef void* grown(void* memory, int64_t size) except NULL:
    memory = realloc(memory, size)
    if memory == NULL:
        raise MemoryError
    return memory


cdef inline uint32_t hash_of(uint64_t key) noexcept nogil:
    return (key ^ key >> 29) * 0xBF58476D1CE4E5B9ULL >> 32


cdef inline int compare(const Entry* entry, const Site* site) noexcept nogil:
    cdef uint32_t a = entry.effect, b = entry.other, x = site.effect, y = site.other
    if not b:  # both lack the other allele, and A against T may be only the other strand
        if x == a or x + a == 5:
            return SAME if x == a else UNCLEAR
        return SWAPPED if y == a or not y else NO_MATCH
    if x == a and (y == b or not y):
        return SAME
    if x == b and (y == a or not y):
        return SWAPPED
    if y and x <= 4 and y <= 4:
        if x + a == 5 and y + b == 5:
            return OTHER_STRAND
        if x + b == 5 and y + a == 5:
            return BOTH
    return NO_MATCH
