import pytest

from support.client import Client


@pytest.fixture
def asked(shared_home, site):
    """An agent that was allowed `site`, and whose user denies everything else."""
    client = Client(shared_home, elicits=True)
    client.answer = "session"
    client.open(site.page(""))
    client.answer, client.asked = "deny", []
    yield client
    client.js("await tab.close()")
    client.close()
