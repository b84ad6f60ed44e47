"""Pages that do not simply load: behind a proxy, with a bad certificate, or as the answer to a form."""

import base64
import ssl

from support.client import Client, index_of
from support.site import FORM, Site


def test_a_proxy_gets_the_password_in_its_variable_and_no_site_does(home, site):
    proxy, given = Site(), []

    def forward(request):
        if request.headers.get("Proxy-Authorization") != f"Basic {base64.b64encode(b'ann:p@ss').decode()}":
            return request.reply("", 407, {"Proxy-Authenticate": 'Basic realm="Proxy"'})
        return request.reply("Stock list", headers={"Access-Control-Allow-Origin": "*"})

    def guarded(request):
        given.append(request.headers.get("Authorization"))
        request.reply("", 401, {"WWW-Authenticate": 'Basic realm="Proxy"'})

    proxy.routes = {"http://shop.test/": forward, "http://cu.invalid/": forward}
    client = Client(home, CU_POLICY="auto", http_proxy=proxy.origin.replace("//", "//ann:p%40ss@"))
    try:
        # The page itself is not behind the proxy.
        client.open(site.page("<script>fetch('http://shop.test/').then(r => r.text()).then(hit)</script>"))
        assert site.next_hit() == "Stock list"
        assert "Stock list" in client.open("http://shop.test/")
        assert "asks for a user name" in client.open(site.page(guarded)) and set(given) == {None}
    finally:
        client.close()
        proxy.close()


def test_a_certificate_error_gives_a_tab_and_its_reason(agent, shared_home, site):
    key = shared_home.path / "key.pem"
    made = ("-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost", "-keyout", key, "-out", f"{key}.crt")
    shared_home.run("openssl", "req", "-x509", *made)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{key}.crt", key)
    secure = Site("127.0.0.2", tls=context)
    try:
        page, reason = secure.page("Inside"), "not signed by an authority"
        seen = agent.open(page)
        assert reason in seen and "not private" in seen
        link = index_of(agent.js(f"await tab.goto('{site.page(f'<a href={page}>On</a>')}')"), "link On")
        assert reason in agent.js(f"await tab.click({link})")
        assert reason in agent.js_error(f"await tab.goto('{page}')") and not secure.requests
        for step in (
            "playwright.getByText('Advanced').click()",
            "typeText(null, 'thisisunsafe')",
            "playwright.evaluate('1')",
        ):
            assert "only the user" in agent.js_error(f"await tab.{step}")
    finally:
        secure.close()


def test_a_form_is_sent_again_only_on_purpose(agent, site):
    agent.js(f"await tab.click({index_of(agent.open(site.page(FORM)), 'button Submit')})")
    assert "answer to a form" in agent.js_error("await tab.reload()") and len(site.submitted) == 1
    agent.js("await tab.reload({resend: true})")
    assert len(site.submitted) == 2
    site.page(lambda request: request.reply("", 303, {"Location": site.page("Paid")}), "/pay")
    pay = index_of(agent.open(site.page("<form method=post action=/pay><button>Pay")), "button Pay")
    agent.js(f"await tab.click({pay}); await tab.reload()")
    assert site.requests.count("/pay") == 1


def test_a_form_too_large_to_intercept_is_still_sent(agent, site):
    site.page(lambda request: request.reply(f"Got {len(request.body) // 10**6} MB"), "/large")
    fill = "event.formData.set('a', new Blob([new Uint8Array(1e7)]))"
    form = f'<form method=post enctype=multipart/form-data action=/large onformdata="{fill}"><button>Send'
    agent.js(f"await tab.click({index_of(agent.open(site.page(form)), 'button Send')})", timeout_ms=80_000)
    assert "Got 10 MB" in agent.js("await tab.getAXState({disableDiffing: true})")
