"""Time every feature beside its peers: ``python -m benchmarks``.

Each peer runs if it is in a folder of PATH: plink1.9, metal, MR-MEGA, Metasoft.jar with its
HanEskinPvalueTable.txt, plink2, SAIGE's step1_fitNULLGLMM.R and step2_SPAtests.R, grab2, Tractor's
extract_tracts.py and run_tractor.R, agricola with lanctools, and RecombMix.
"""

import argparse
import compileall
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from threadpoolctl import threadpool_limits

from ancestra.core.resources import PACKAGE, ROOT
from ancestra.core.workers import thread_count
from benchmarks.speed import association, meta, others, population
from benchmarks.speed.floors import floor, peak_rate
from benchmarks.speed.job import Peer, run
from benchmarks.timing import cost_of, on_path

SCALES = {"small": 0.01, "medium": 0.1, "large": 1}
CORES = thread_count(None)
COLUMNS = (
    "Job|Variants|CPU s|Wall s|Gain|MB|Floor s|API s|Chapter s|Peers: CPU s, wall s, MB, ratio"
)


def ours(job, repeats):
    """CPU time is from one thread. The gain is its wall time over that on every core."""
    commands = (f"ancestra {job.command}" + f" --threads {n}" * job.threaded for n in (1, CORES))
    costs = [run(command, repeats) for command in dict.fromkeys(commands)]
    one, every = costs[0], costs[-1]
    return one.cpu, every.wall, one.wall / every.wall, every.megabytes


def api_seconds(job):
    call = job.api()
    with threadpool_limits(1):
        start = time.process_time()
        call()
    return time.process_time() - start


def chapter_seconds(job):
    """On the clock, under papermill."""
    notebook, parameters = ROOT / "chapters" / f"{job.chapter}.ipynb", json.dumps(job.parameters)
    return cost_of(
        [sys.executable, "-m", "papermill", notebook, "out.ipynb", "-y", parameters]
    ).wall


peer_cost = cache(Peer.cost)


def beside(peer, inputs, our_cpu):
    try:
        cpu, wall, megabytes = peer_cost(peer, inputs, 1)
        wall = peer_cost(peer, inputs, CORES).wall if peer.threaded else wall
    except subprocess.CalledProcessError:
        return math.inf, f"{peer.name} failed"
    figures = ", ".join(map(short, [cpu, wall, megabytes, cpu / our_cpu]))
    return cpu, f"{peer.name}{' (extended)' * peer.is_extended(inputs)} {figures}x"


def short(value):
    return (
        ""
        if value is None
        else f"{value:,.0f}"
        if value >= 99.5
        else f"{value:.{2 - (value >= 3)}f}"
    )


def row(job, options):
    with job.inputs.folder():
        least = floor(job) if job.reads else None  # first, since it also warms the disk cache
        figures = [*ours(job, options.repeats), least]
        figures.append(api_seconds(job) if job.api else None)
        figures.append(chapter_seconds(job) if job.chapter else None)
    present = (x for x in job.peers if on_path(x.program) and x.name not in options.skip)
    peers = sorted(beside(peer, job.inputs, figures[0]) for peer in present)
    return (
        job.name,
        f"{job.inputs.variants:,}",
        *map(short, figures),
        "; ".join(x for _, x in peers),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SCALES, default=["small", "large"])
    parser.add_argument("--only", default="", help="a regular expression for the jobs' names")
    parser.add_argument("--skip", nargs="+", default=[], help="peers to leave out, by name")
    parser.add_argument("--repeats", type=int, default=1, help="of our runs; the median counts")
    parser.add_argument("--folder", type=Path, help="keep the inputs here, and use them again")
    options = parser.parse_args()
    compileall.compile_dir(PACKAGE, quiet=1)  # as an installer does
    gain = peak_rate(CORES) / peak_rate()
    print(f"Peak: {peak_rate() / 1e9:.0f} GFLOP/s, and {gain:.2f} times that on {CORES} cores.\n")
    print(f"|{COLUMNS}|\n" + "|---" * (COLUMNS.count("|") + 1) + "|")
    with tempfile.TemporaryDirectory() as scratch:
        (start := Path(options.folder or scratch, "start")).mkdir(parents=True, exist_ok=True)
        os.chdir(start)
        for size in options.sizes:
            for family in (meta, association, population, others):
                for job in family.jobs(SCALES[size]):
                    if re.search(options.only, job.name):
                        print("|", " | ".join(row(job, options)), "|", flush=True)


if __name__ == "__main__":
    main()
