"""What is timed: a command on seeded inputs, and the peers that do the same."""

import hashlib
import os
import shlex
from collections.abc import Callable
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from unittest.mock import patch

from benchmarks.timing import ANCESTRA, Cost, cost_of, on_path


class Inputs:
    """A frozen dataclass with ``variants``, whose ``write`` fills the working folder."""

    @contextmanager
    def folder(self):
        """Go to these inputs' own folder beside the working one, and write them if need be."""
        path = Path("..", hashlib.sha1(repr(self).encode()).hexdigest()[:10])
        path.mkdir(exist_ok=True)
        with chdir(path):
            if not Path("written").exists():
                self.write()
                Path("written").write_text(repr(self))
            yield


def run(words, repeats=1):
    program, *rest = shlex.split(words)
    return cost_of([*(ANCESTRA if program == "ancestra" else [on_path(program)]), *rest], repeats)


@dataclass(frozen=True)
class Peer:
    """``measure`` takes the inputs and a number of threads, which only a ``threaded`` peer uses.

    A slow peer runs on ``most`` variants and on a tenth of them, and the line is extended.
    """

    name: str
    program: str
    measure: Callable[[Inputs, int], Cost]
    threaded: bool = False
    most: int | None = None

    def is_extended(self, inputs):
        return self.most is not None and inputs.variants > self.most

    def cost(self, inputs, threads):
        if not self.is_extended(inputs):
            # An idle thread of a peer's BLAS would spin, and count against it.
            limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(threads))
            with inputs.folder(), patch.dict(os.environ, limits):
                return self.measure(inputs, threads)
        few = self.most // 10
        low, high = (self.cost(replace(inputs, variants=n), threads) for n in (few, self.most))
        stretch = (inputs.variants - few) / (self.most - few)
        cpu, wall = (a + (b - a) * stretch for a, b in zip(low[:2], high[:2], strict=True))
        return Cost(cpu, wall, high.megabytes)


@dataclass(frozen=True)
class Job:
    """``command`` follows ``ancestra``. ``reads`` and ``operations`` give the floor.

    ``api`` loads the inputs and returns the call to time. ``chapter`` is the notebook that does the
    job, with its ``parameters``.
    """

    name: str
    inputs: Inputs
    command: str
    peers: tuple[Peer, ...] = ()
    reads: tuple[str, ...] = ()
    operations: float = 0  # in double precision
    api: Callable[[], Callable[[], object]] | None = None
    chapter: str = ""
    parameters: dict = field(default_factory=dict)
    threaded: bool = True
