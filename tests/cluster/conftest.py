import os
import tempfile

import dask
import pytest

from diskbm25.cluster import connect, disks, partitioning


def take_a_disk(disks_folder):
    """Relative paths now lead where no other worker's do. Small sizes make every file go in several pieces."""
    os.chdir(tempfile.mkdtemp(dir=disks_folder))
    disks.PIECE_BYTES, partitioning.BUFFER_BYTES = 1000, 2000


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    from distributed import WorkerPlugin

    class OwnDisk(WorkerPlugin):
        """A worker that is killed comes back with an empty one."""

        folder = str(tmp_path_factory.mktemp("disks"))

        def setup(self, worker):
            take_a_disk(self.folder)

    with dask.config.set({"distributed.comm.timeouts.connect": "3s"}), connect(workers=2) as client:
        client.register_plugin(OwnDisk())
        yield client


@pytest.fixture
def client(cluster, monkeypatch):
    monkeypatch.setattr(disks, "PIECE_BYTES", 50_000)
    cluster.wait_for_workers(2, timeout=60)
    return cluster
