"""Copies of this project to install from."""

import base64
import hashlib
import os
import shutil
import zipfile

from support.home import ROOT
from support.installs import CACHE, UV, checked


def copy_checkout(copy):
    """A repository that holds the working tree, committed or not."""
    for name in checked("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    checked("git", "init", cwd=copy)
    commit_all(copy)
    return copy


def commit_all(repository):
    checked("git", "add", ".", cwd=repository)
    checked("git", "-c", "user.name=t", "-c", "user.email=t@t.test", "commit", "-m", "t", cwd=repository)


def installer_environment(home):
    """What pip and uv need to reach this machine's package index from a scratch home."""
    reaching = ("PIP_", "UV_", "SSL_CERT_", "REQUESTS_CA_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    passed = {name: value for name, value in os.environ.items() if name.upper().startswith(reaching)}
    (home.path / "bin").mkdir(exist_ok=True)
    (home.path / "bin/uv").symlink_to(UV)
    own = {name: value for name, value in passed.items() if not name.startswith("UV_TOOL")}
    return {**own, "UV_CACHE_DIR": str(CACHE / "uv"), "PATH": f"{home.path / 'bin'}:{home.env['PATH']}"}


def write_wheel(folder, name, version, source, entry_points=""):
    module = name.replace("-", "_")
    path, info = folder / f"{module}-{version}-py3-none-any.whl", f"{module}-{version}.dist-info"
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(f"{module}/__init__.py", source)
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/entry_points.txt", entry_points)
        digests = {name: hashlib.sha256(wheel.read(name)).digest() for name in wheel.namelist()}
        rows = [
            f"{name},sha256={base64.urlsafe_b64encode(each).decode().rstrip('=')},\n"
            for name, each in digests.items()
        ]
        wheel.writestr(f"{info}/RECORD", "".join([*rows, f"{info}/RECORD,,\n"]))
    return path
