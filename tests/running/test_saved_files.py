"""cu deletes the screenshots and recordings that it wrote, and no others."""

import os
import time

import pytest

from cu_core import expire_artifacts, private_dir, save_artifact


@pytest.mark.parametrize("how", ["expiry", "reset"])
def test_only_cu_s_own_files_go(home, monkeypatch, how):
    monkeypatch.setenv("CU_HOME", str(home.cu_home))
    folder, saved = private_dir("screenshots"), save_artifact("screenshots", b"x", "png")
    released, unfinished = folder / "20260101-120000-0a1b2c.jpg", folder / f".{saved.name}.0a1b2c3d.tmp"
    for path in (released, unfinished):
        path.touch(0o600)
    (folder / "kept").mkdir()
    theirs = [
        folder / name for name in ("mine.png", f"{saved.stem} copy.png", f"{saved.name}.bak", "kept/a.png")
    ]
    for path in theirs:
        path.touch(0o600)
    converted, link = saved.with_suffix(".webp"), folder / "20260101-120000-ffffff.png"
    converted.touch()
    converted.chmod(0o644)
    link.symlink_to(theirs[0])
    if how == "expiry":
        for path in folder.rglob("*"):
            os.utime(path, (0, time.time() - 8 * 86400))
        expire_artifacts()
    else:
        assert home.cu("browser", "reset", "--force").returncode == 0
    assert set(folder.rglob("*")) == {*theirs, converted, link, folder / "kept"}
