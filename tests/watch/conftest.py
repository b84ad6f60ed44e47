from contextlib import closing

import pytest

from support.client import Client
from support.watching import Remote, Watch


@pytest.fixture(scope="module")
def watch(shared_home):
    served = Watch(shared_home)
    yield served
    assert "Traceback" not in served.close()


@pytest.fixture
def worker(shared_home):
    """An agent with every site and app allowed, whose user can be asked."""
    with closing(Client(shared_home, elicits=True, CU_POLICY="auto")) as client:
        yield client


@pytest.fixture
def remote(watch, worker):
    with closing(Remote(watch, worker)) as person:
        yield person
