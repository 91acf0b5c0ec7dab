"""A real Dask scheduler and its workers, on this machine."""

import os
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ancestra.book.build import build_book
from ancestra.core import cluster
from ancestra.core.errors import InputError
from ancestra.experiments.admixed.cohort import CohortDesign
from ancestra.experiments.admixed.null import scan_null_traits
from ancestra.experiments.null import NullScan
from ancestra.experiments.runner import Runner
from ancestra.workflows.association import Request, associate_files, scan
from tests.helpers import ancestra

distributed = pytest.importorskip("distributed")


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"tcp://127.0.0.1:{server.getsockname()[1]}"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    address, folder = free_address(), tmp_path_factory.mktemp("dask")
    dask, local = (
        [sys.executable, "-m", "dask"],
        ["--no-dashboard", "--dashboard-address=127.0.0.1:0"],
    )
    worker = [*dask, "worker", address, *local, "--host=127.0.0.1", "--nthreads=1", "--no-nanny"]
    commands = [[*dask, "scheduler", *local, f"--host={address}"], worker, worker]
    options = {"env": os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}, "cwd": folder}
    processes = [subprocess.Popen(x, stderr=subprocess.DEVNULL, **options) for x in commands]
    try:
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_stages_are_the_same_as_here(address):
    cohort = CohortDesign(200, 200, 1000, 5, 4, {"EUR": 0.6, "NAA": 0.4}, 10, 0, False, 1)
    here, there = (
        scan_null_traits(cohort, ["1:1", "1:3"], 3, 0, Runner(1, None, x)) for x in (None, address)
    )
    assert_array_equal(there.log10_p, here.log10_p)


@pytest.mark.parametrize("method", ["combined", "saige", "gmmat", "tractor", "tractor-mix"])
def test_assoc_writes_the_same_file(address, cohort, monkeypatch, method):
    monkeypatch.setattr(scan, "CHUNK_CALLS", 20_000)
    files = [cohort / name for name in ("c.pgen", "c.pheno.tsv")]
    more = {
        "local_ancestry": cohort / "c.msp.tsv",
        "kinship_genotypes": cohort / "c.background.pgen",
    }
    for name, scheduler in {"here": None, "there": address}.items():
        associate_files(Request(*files, ["y"], cohort / name, method=method, **more), 1, scheduler)
    assert (cohort / "there").read_text() == (cohort / "here").read_text()
    assert (cohort / "here").read_text().count("\n") == 301


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    words = "simulate --people 300 --variants 300 --megabases 4 --case-ratio 1:2 --siblings 0.5"
    assert not ancestra(
        *words.split(), "--background-variants=2000", "--out=c", cwd=folder
    ).returncode
    return folder


def test_a_chapter_goes_to_the_cluster(address, tmp_path):
    values = {"null_tests": 2000, "alpha": 0.01, "n_people": 100}
    with distributed.get_task_stream(distributed.Client(address, set_as_default=False)) as tasks:
        build_book(tmp_path, chapters=["null-calibration"], parameters=values, scheduler=address)
    tasks.client.close()
    assert len(tasks.data) >= 20
    assert address not in (tmp_path / "notebooks" / "null-calibration.ipynb").read_text()


def test_other_code_and_an_absent_scheduler_are_refused(address, monkeypatch):
    monkeypatch.setattr(cluster, "source_fingerprint", lambda: "another")
    with pytest.raises(InputError, match="another version"), cluster.connected(address) as own:
        list(own.map(abs, [(1,)]))
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with pytest.raises(InputError, match="no Dask scheduler answers"):
        cluster.connected(free_address()).__enter__()


@dataclass(frozen=True)
class Fatal(NullScan):
    """Kills the first worker that gets its tenth replicate."""

    mark: Path

    def replicate(self, index, rng):
        if index == 9 and not self.mark.exists():
            self.mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return super().replicate(index, rng)


def test_a_killed_worker_changes_nothing(address, consortium, tmp_path):
    experiment = Fatal(consortium.at_variants(slice(100)), 2000, tmp_path / "killed")
    there = Runner(scheduler=address).run(experiment, 20, 1)
    assert experiment.mark.exists()
    assert_array_equal(there, Runner(1).run(experiment, 20, 1))
    assert len(np.unique(there, axis=0)) == 20
