import sys
from contextlib import closing

from filelock import FileLock

from support.home import Home
from support.xvfb import Screen
from wine.chrome_host import chrome_host
from wine.prefix import VENV_PYTHON, prepared_prefix

arguments = ["--durations", "10", *sys.argv[1:]]
prefix = prepared_prefix()
with FileLock(prefix.folder / "in-use.lock"), closing(Home()) as home, chrome_host() as port:
    prefix.install_cu()
    prefix.must(VENV_PYTHON, "tests/wine/chrome_stand_in.py", str(port))
    status = prefix.run(
        *(VENV_PYTHON, "-X", "utf8", "-m", "pytest", "-p", "no:cacheprovider", *arguments),
        DISPLAY=Screen(home).display,
        CU_TEST_WINE="1",
    )
sys.exit(status)
