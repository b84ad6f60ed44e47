import sys

import hypothesis
import pytest

from support.claude_code import ClaudeCode
from support.client import Client
from support.home import Home
from support.model import AnthropicModel
from support.site import Site

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fuzz", type=int, default=1, metavar="N", help="make the fuzz tests N times as long")
    parser.addoption(
        "--faults", type=int, default=24, metavar="N", help="how many faults the fault test injects"
    )
    parser.addoption("--all", action="store_true", help="also run the tests that are marked heavy")


_heavy_left_out = set()


def pytest_collection_modifyitems(config, items):
    if config.getoption("--all"):
        return
    heavy = [item for item in items if item.get_closest_marker("heavy")]
    items[:] = [item for item in items if not item.get_closest_marker("heavy")]
    config.hook.pytest_deselected(items=heavy)
    _heavy_left_out.update(item.nodeid for item in heavy)
    if hasattr(config, "workeroutput"):
        config.workeroutput["heavy_left_out"] = sorted(_heavy_left_out)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    _heavy_left_out.update(getattr(node, "workeroutput", {}).get("heavy_left_out", ()))


def pytest_terminal_summary(terminalreporter):
    if _heavy_left_out:
        terminalreporter.write_line(f"{len(_heavy_left_out)} heavy tests were deselected. --all runs them.")


@pytest.fixture
def rounds(request):
    return lambda usual: usual * request.config.getoption("--fuzz")


@pytest.fixture(autouse=True)
def _never_the_real_home(tmp_path, monkeypatch):
    """For code that a test calls in its own process."""
    monkeypatch.setenv("CU_HOME", str(tmp_path / "cu"))
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"):
        monkeypatch.delenv(name, raising=False)


def _closing(thing):
    yield thing
    thing.close()


@pytest.fixture
def home():
    yield from _closing(Home())


@pytest.fixture(scope="module")
def shared_home():
    yield from _closing(Home())


@pytest.fixture
def site():
    yield from _closing(Site())


@pytest.fixture
def other_site():
    """Another site to the browser, so that its frames run in another process. A Mac has no 127.0.0.2."""
    yield from _closing(Site("localhost" if sys.platform == "darwin" else "127.0.0.2"))


@pytest.fixture(scope="module")
def agent(shared_home):
    """One relay for a whole module, with every site allowed."""
    yield from _closing(Client(shared_home, CU_POLICY="auto"))


@pytest.fixture
def claude(home):
    model = AnthropicModel()
    yield ClaudeCode(home, model)
    model.close()
