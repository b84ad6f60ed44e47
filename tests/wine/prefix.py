"""A Wine prefix with a Windows Python, a venv, and repairs for what Wine 8 lacks."""

import asyncio
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import rattler
from rattler.package import BuildString

from support.home import ROOT
from support.installs import cached, checked

# Not 3.12, whose platform module and os.getppid() call functions that Wine 8 lacks.
PYTHON = "python=3.11.16"
# A venv's python.exe is a launcher in front of the real one, which changes how pipes and parents behave.
# The space tests quoting.
VENV_PYTHON = r"C:\cu env\Scripts\python.exe"
TEST_TOOLS = ("hypothesis", "pip", "pytest", "pytest-timeout", "tree-sitter-powershell")
BUILD_TOOLS = ("hatchling", "editables")
UV = Path(sys.executable).with_name("uv")
HERE = Path(__file__).parent


class Prefix:
    def __init__(self, folder):
        self.folder = folder
        self.drive = folder / "prefix/drive_c"
        # Wine hands its caller's variables to Windows, so it gets none of ours.
        self.env = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(folder),
            "USER": "user",
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            # No downloads of Mono and Gecko, no menu entries, and no debugger that waits after a crash.
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe=",
        }

    def run(self, *command, **variables):
        """Run a Windows program to its end, then end the prefix's other processes. Returns its exit status."""
        process = subprocess.Popen(
            ["wine", *command],
            env={**self.env, **variables},
            cwd=ROOT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,  # Under Wine 8, Python cannot start with a file as its output.
            stderr=subprocess.STDOUT,
        )
        copying = threading.Thread(target=_show, args=(process.stdout, self.folder.name))
        copying.start()
        try:
            return process.wait()
        finally:
            for option in ("--kill", "--wait"):
                subprocess.run(["wineserver", option], env=self.env)
            copying.join()

    def must(self, *command):
        assert self.run(*command) == 0, f"{command} failed"

    def install_cu(self):
        """As a user does: Windows' own pip installs the wheel, and makes cu.exe."""
        shutil.rmtree(wheels := self.drive / "wheels", ignore_errors=True)
        checked(UV, "build", "--wheel", "--out-dir", wheels, ROOT)
        options = ["--quiet", "--disable-pip-version-check", "--no-index", "--no-deps", "--force-reinstall"]
        self.must(VENV_PYTHON, "-m", "pip", "install", *options, "--find-links", r"C:\wheels", "cu-core")


def _show(output, name):
    for line in output:
        sys.stdout.buffer.write(f"{name.rpartition('-')[0]}| ".encode() + line)
        sys.stdout.flush()


def prepared_prefix(number):
    files = (
        ROOT / "core/pyproject.toml",
        ROOT / "constraints.txt",
        Path(__file__),
        HERE / "psutil_repair.py",
    )
    return Prefix(cached(f"wine-{number}", [each.read_text() for each in files], _build))


def _build(folder):
    print("Setting up a Windows Python under Wine", flush=True)
    prefix = Prefix(folder)
    prefix.must("winecfg", "-v", "win10")
    # Wine 8 ends a process that captures a window through Direct3D. With none, the capture only fails.
    prefix.must("reg", "add", r"HKCU\Software\Wine\Direct3D", "/v", "renderer", "/d", "no3d", "/f")
    asyncio.run(_install_python(prefix.drive / "Python", folder / "downloads"))
    # Rust wheels import ProcessPrng from a DLL that Wine 8 lacks. This one only forwards it.
    (exports := folder / "prng.def").write_text(
        "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
    )
    library = prefix.drive / "windows/system32/bcryptprimitives.dll"
    checked("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, exports)
    prefix.must(r"C:\Python\python.exe", "-m", "venv", "--without-pip", r"C:\cu env")
    packages = prefix.drive / "cu env/Lib/site-packages"
    checked(
        *(UV, "pip", "install", "--link-mode", "copy", "--target", packages, "--only-binary", ":all:"),
        *("--python-version", "3.11", "--python-platform", "x86_64-pc-windows-msvc"),
        *("-r", ROOT / "core/pyproject.toml", "-c", ROOT / "constraints.txt", *TEST_TOOLS, *BUILD_TOOLS),
    )
    with (packages / "psutil/_pswindows.py").open("a") as module:
        module.write((HERE / "psutil_repair.py").read_text())


async def _install_python(folder, downloads):
    windows = rattler.GenericVirtualPackage(
        rattler.PackageName("__win"), rattler.Version("10"), BuildString("0")
    )
    records = await rattler.solve(
        ["conda-forge"],
        [PYTHON],
        gateway=rattler.Gateway(cache_dir=downloads),
        platforms=["win-64", "noarch"],
        virtual_packages=[windows],
    )
    await rattler.install(
        records, folder, downloads, platform=rattler.Platform("win-64"), show_progress=False
    )
    shutil.rmtree(downloads)
