import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from filelock import FileLock

from support.home import Home
from support.xvfb import Screen
from wine.chrome_host import chrome_host
from wine.prefix import VENV_PYTHON, prepared_prefix

MAX_CORES = 4


def run_on(core, port, claims):
    # Each file call is a round trip to wineserver, which takes twice as long between two cores.
    os.sched_setaffinity(0, {core})
    prefix = prepared_prefix(core)
    with FileLock(prefix.folder / "in-use.lock"), closing(Home()) as home:
        prefix.install_cu()
        prefix.must(VENV_PYTHON, "tests/wine/chrome_stand_in.py", str(port))
        return prefix.run(
            *(VENV_PYTHON, "-X", "utf8", "-m", "pytest", "-p", "no:cacheprovider"),
            *("--durations", "10", "-p", "wine.claims", f"--claims=Z:{claims}", *sys.argv[1:]),
            DISPLAY=Screen(home).display,
            CU_TEST_WINE="1",
        )


cores = sorted(os.sched_getaffinity(0))[:MAX_CORES]
with chrome_host() as port, tempfile.TemporaryDirectory() as claims, ThreadPoolExecutor(len(cores)) as pool:
    sys.exit(any(list(pool.map(lambda core: run_on(core, port, claims), cores))))
