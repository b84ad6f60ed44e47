import sys

import pytest

if sys.platform == "linux":  # Elsewhere there is no Xlib, and this folder's tests are deselected.
    from support.desktop import Desk


@pytest.fixture(scope="module")
def shared_desk(shared_home):
    desk = Desk(shared_home)
    yield desk
    desk.close()


@pytest.fixture
def bare_desk(shared_desk):
    yield shared_desk
    shared_desk.clear()


@pytest.fixture
def desk(bare_desk):
    """With a focused decoy window over everything."""
    bare_desk.cover()
    return bare_desk
