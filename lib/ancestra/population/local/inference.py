"""Call the local ancestry of one chromosome."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ancestra.core.arrays import Integers
from ancestra.core.errors import InputError
from ancestra.core.genotypes import Genotypes
from ancestra.core.tracts import MAX_ANCESTRIES, Tracts
from ancestra.population.local.caller import Caller
from ancestra.population.local.calls import LocalAncestry, block_edges
from ancestra.population.local.markers import Markers, choose_markers, cut_blocks
from ancestra.population.local.reference import prepare_reference

MIN_MARKERS = 10
PANEL_SIZES = (3, 30_000)


class TooFewMarkers(InputError):
    """The cohort and the reference share too little of this chromosome."""

    def __init__(self, markers: Markers) -> None:
        fates = ", ".join(f"{count:,} {fate}" for fate, count in markers.overlap.items())
        super().__init__(
            f"the cohort and the reference share {len(markers.variants)} usable variants, and "
            f"{MIN_MARKERS} are needed (the cohort's: {fates}); check the genome builds"
        )


def infer_local_ancestry(
    cohort: Genotypes | Iterable[Genotypes],
    reference: Genotypes | Iterable[Genotypes],
    labels: Sequence[str],
    *,
    samples: Sequence[str] | None = None,
    reference_samples: Sequence[str] = (),
    mask: bool = True,
    probabilities: bool | Callable[..., np.ndarray] = False,
    seed: int = 0,
    threads: int | None = None,
    advance: Callable[[int], None] = lambda n_people: None,
    check: Callable[[Integers], None] = lambda positions: None,
) -> LocalAncestry:
    """Infer which ancestry each stretch of each haplotype comes from, on one chromosome.

    Phased people are matched against the panels haplotype by haplotype. Unphased people, or an
    unphased reference, get a diploid model, which is less accurate. Calls may be missing.

    Parameters
    ----------
    cohort, reference
        Genotypes, whole or in chunks. They are matched by position and alleles. The reference's
        variants need genetic positions.
    labels
        The ancestry of each reference person. Ancestries are coded in alphabetical order.
    samples, reference_samples
        IDs. Someone who is in both sets is left out of their own reference. With IDs, results do
        not depend on the order of the cohort.
    mask
        Find and ignore the stretches of reference people that come from other ancestries.
    probabilities
        Keep the posteriors, at 2 K² bytes a person and block. A function is called like
        ``np.empty`` for their array, which can then be on disk.
    advance
        Called with each count of people that are done.
    check
        Called with the cohort's positions once they are read, and before anyone is called.
    """
    ancestries, members = panel_members(labels)
    markers = choose_markers(_chunks(cohort), _chunks(reference), members)
    variants, people, n, k = markers.variants, markers.cohort, markers.cohort.n_people, len(members)
    names = np.array(range(n) if samples is None else samples).astype(str)
    _check(markers, len(names), len(reference_samples))
    check(markers.positions)
    blocks = cut_blocks(variants.centimorgans, min(map(len, members)))
    panels = prepare_reference([*map(markers.reference.of_people, members)], blocks, mask, threads)
    own, phased = (
        _own_references(names.tolist(), reference_samples, members),
        people.phased_people(),
    )

    codes, shares = np.empty((len(blocks.centimorgans), n, 2), np.int8), np.empty((n, k))
    allocate = probabilities if callable(probabilities) else np.empty
    pairs = allocate((len(codes), n, k, k), np.float16) if probabilities else None
    callers = []
    for rows in sorted(filter(len, map(np.flatnonzero, (phased, ~phased))), key=len, reverse=True):
        group = people if len(rows) == n else people.of_people(rows)
        callers.append(
            Caller(panels, group, phased[rows[0]], names[rows].tolist(), own[:, rows], seed)
        )
        for tile in callers[-1].tiles(threads):
            index = tile.people if len(rows) == n else rows[tile.people]
            codes[:, index], shares[index] = tile.codes, tile.shares
            if pairs is not None:
                pairs[:, index] = tile.pairs
            advance(len(tile.shares))

    edges = block_edges(markers, blocks)
    on_map = np.interp(edges, variants.position, variants.centimorgans)
    never_called = np.unpackbits(
        np.bitwise_and.reduce(people.missing()).view(np.uint8), bitorder="little"
    )
    return LocalAncestry(
        tracts=Tracts.between(str(variants.chromosome[0]), ancestries, edges, on_map, codes),
        shares=shares / shares.sum(axis=1, keepdims=True),
        centimorgans=float(np.ptp(variants.centimorgans)),
        history=callers[0].history,
        phased=phased,
        without_calls=never_called[:n].view(bool),
        model=" and ".join(dict.fromkeys(caller.model for caller in callers)),
        masked={
            name: float(flags.mean()) for name, flags in zip(ancestries, panels.masks, strict=True)
        },
        overlap=dict(markers.overlap),
        n_markers=len(variants),
        positions=markers.positions,
        _edges=edges,
        _pairs=pairs,
    )


def panel_members(labels: Sequence[str]) -> tuple[list[str], list[Integers]]:
    """The ancestries in alphabetical order, and the reference people of each."""
    ancestries = sorted(set(map(str, labels)))
    if not 2 <= len(ancestries) <= MAX_ANCESTRIES:
        raise InputError(
            f"the reference needs 2 to {MAX_ANCESTRIES} ancestries; its labels give "
            f"{len(ancestries)}: {', '.join(ancestries[:5])}"
        )
    members: list[Integers] = [
        np.flatnonzero(np.asarray(labels).astype(str) == name) for name in ancestries
    ]
    for name, rows in zip(ancestries, members, strict=True):
        if not PANEL_SIZES[0] <= len(rows) <= PANEL_SIZES[1]:
            raise InputError(
                f"the panel of {name} has {len(rows):,} "
                f"{'person' if len(rows) == 1 else 'people'}; "
                f"each ancestry needs {PANEL_SIZES[0]} to {PANEL_SIZES[1]:,}"
            )
    return ancestries, members


def _chunks(genotypes: Genotypes | Iterable[Genotypes]) -> Iterable[Genotypes]:
    return [genotypes] if isinstance(genotypes, Genotypes) else genotypes


def _check(markers: Markers, n_ids: int, n_reference_ids: int) -> None:
    variants = markers.variants
    if n_ids != markers.cohort.n_people or n_reference_ids not in (0, markers.reference.n_people):
        raise InputError("samples and reference_samples need one ID for each person")
    if len(variants) < MIN_MARKERS:
        raise TooFewMarkers(markers)
    if not (np.diff(variants.centimorgans) >= 0).all():
        raise InputError("the reference's genetic positions must be known, and never fall")


def _own_references(
    samples: Sequence[str], reference_samples: Sequence[str], members: list[Integers]
) -> Integers:
    """Each cohort person's place in each panel, or -1."""
    own = np.full((len(members), len(samples)), -1)
    for row, rows in zip(own, members if len(reference_samples) else (), strict=False):
        place = {reference_samples[person]: i for i, person in enumerate(rows)}
        row[:] = [place.get(name, -1) for name in samples]
    return own
