from types import SimpleNamespace

import psutil
import pytest

from xai_core.base.journal import journal_mode


@pytest.mark.parametrize(
    ("path", "mode"), [("/a/x", "DELETE"), ("/a/b/x", "WAL"), ("/ab/x", "WAL"), ("/c/x", "DELETE")]
)
def test_only_a_network_drive_goes_without_the_write_ahead_log(monkeypatch, path, mode):
    kinds = {"/": "ext4", "/a": "nfs4", "/a/b": "xfs", "/c": "cifs"}
    mounts = [SimpleNamespace(mountpoint=at, fstype=kind, opts="rw") for at, kind in kinds.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    assert journal_mode(path) == mode
