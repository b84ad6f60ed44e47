"""A site that asks for a client certificate gets none, and the agent is told why the page is covered."""

import ssl

import pytest

from support.client import index_of
from support.site import Site

ASKS = "asks for a client certificate"


@pytest.fixture(scope="module")
def tls(shared_home):
    """Chrome asks only if it has a certificate to offer, so this one goes into the home's store."""
    store = shared_home.path / ".pki/nssdb"
    store.mkdir(parents=True)
    new = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    script = f"""cd {store}
    {new} -keyout site.key -out site.crt
    {new} -keyout user.key -out user.crt
    openssl pkcs12 -export -in user.crt -inkey user.key -out user.p12 -passout pass:
    certutil -N -d sql:. --empty-password
    certutil -A -d sql:. -n site -t P,, -i site.crt
    pk12util -i user.p12 -d sql:. -W ''"""
    assert shared_home.run("sh", "-ec", script).returncode == 0
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(store / "site.crt", store / "site.key")
    context.load_verify_locations(store / "user.crt")
    context.verify_mode = ssl.CERT_REQUIRED
    return context


@pytest.fixture
def secure(tls):
    """A new one for each test, since Chrome remembers how each site's question ended."""
    site = Site("localhost", tls=tls)
    yield site
    site.close()


@pytest.mark.parametrize(
    "action", ["fetch('URL', {credentials: 'include'})", "location = 'URL'"], ids=["request", "page"]
)
def test_the_question_is_told_of_and_a_reload_closes_it(secure, agent, site, action):
    go = action.replace("URL", secure.page("Inside"))
    tree = agent.open(
        site.page(f"<button onclick=\"{go}\">Go</button><button onclick=hit('alive')>Probe</button>")
    )
    told = agent.result(
        agent.begin_js(f"await tab.click({index_of(tree, 'button Go')})", timeout_ms=85_000)
    ).text
    assert ASKS in told and "password" not in told
    for step in (f"click({index_of(tree, 'button Probe')})", "deny()"):
        assert ASKS in agent.js_error(f"await tab.{step}")
    tree = agent.js("await tab.reload(); await tab.getAXState({disableDiffing: true})")
    agent.js(f"await tab.click({index_of(tree, 'button Probe')})")
    assert site.next_hit() == "alive" and not secure.requests


def test_opening_the_site_names_the_cause(secure, agent):
    opening = f"await cua.createBrowserTab('chrome', '{secure.page('Inside')}')"
    assert ASKS in agent.result(agent.begin_js(opening, timeout_ms=85_000)).text and not secure.requests
