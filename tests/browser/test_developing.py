# ruff: noqa: E501 (each page is one string)
"""A web developer's tools: requests and their bodies, routes, emulation, vitals, and what an action broke."""

import io
import json

import pytest
from PIL import Image

from cu_core.ui.secrets import mask_body, mask_headers
from support.client import Client
from support.waiting import until

VISA = "4242424242424242"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln"
LOGIN = """<button onclick="fetch('/login?token=querysecret', {method: 'POST', headers: {Authorization: 'Bearer headersecret'},
body: JSON.stringify({user: 'ada', password: 'hunter2'})}).then(r => r.text()).then(hit)">Go</button>"""
SESSION = '{"access_token": "bodysecret", "name": "Ada"}'


def value(agent, code):
    printed = agent.js(f"console.log('=' + JSON.stringify(await (async () => {{ {code} }})()))")
    return json.loads(next(line for line in printed.splitlines() if line.startswith("="))[1:])


@pytest.fixture
def received(site):
    """What `/login` was sent."""
    found = []

    def log_in(request):
        found.append((request.path, request.headers["Authorization"], request.body.decode()))
        request.reply(SESSION, headers={"X-Api-Key": "keysecret", "Content-Type": "application/json"})

    site.page(log_in, "/login")
    return found


@pytest.mark.parametrize(
    ("body", "masked"),
    [
        ('{"password": "a\\"b", "n": 1, "pin": 1234, "nextPageToken": "abc"}', '{"password": "[masked]", "n": 1, "pin": "[masked]", "nextPageToken": "abc"}'),
        (f'{{"data": {{"id": "{JWT}", "pan": "{VISA}", "code": "OK"}}}}', '{"data": {"id": "[masked]", "pan": "[masked]", "code": "OK"}}'),
        ('{"variables": "{\\"secret\\":\\"abc\\"}"}', '{"variables": "{\\"secret\\":\\"[masked]\\"}"}'),
        ("user=ada&user%5Bpassword%5D=a+b&cvv=737", "user=ada&user%5Bpassword%5D=[masked]&cvv=[masked]"),
        ('--x\r\nContent-Disposition: form-data; name="password"\r\n\r\nabc\r\n--x--', '--x\r\nContent-Disposition: form-data; name="password"\r\n\r\n[masked]\r\n--x--'),
        ("<input value=abc type=password><input name=city value=Rome>", '<input value="[masked]" type=password><input name=city value=Rome>'),
        ("<a:Password>abc</a:Password><Name>Ada</Name>", "<a:Password>[masked]</a:Password><Name>Ada</Name>"),
    ],
)  # fmt: skip
def test_credentials_in_a_body_are_masked(body, masked):
    assert mask_body(body.encode()).decode() == masked


def test_credentials_in_headers_are_masked_and_a_picture_is_left_alone():
    shown = mask_headers(
        {"Cookie": "a=b", "X-CSRFToken": "c", "Referer": "http://a/?token=d", "Accept": "*/*"}
    )
    assert shown == {
        "cookie": "[masked]",
        "x-csrftoken": "[masked]",
        "referer": "http://a/?token=[masked]",
        "accept": "*/*",
    }
    assert mask_body(b"\x89PNG password=1") == b"\x89PNG password=1"


def test_requests_are_listed_with_their_outcomes_and_masked_bodies(agent, site, received):
    agent.open(site.page(LOGIN + "<img src=/missing.png>"))
    seen = value(
        agent,
        """const [response] = await Promise.all([page.waitForResponse('**/login*'), page.click('button')]), request = response.request()
        return [await tab.dev.network({filter: 'login', bodies: true}), await tab.dev.network({failed: true}),
          response.url(), response.headers(), await response.json(), request.headers(), request.postDataJSON()]""",
    )
    [login], [failed] = seen[:2]
    assert (login["status"], json.loads(login["sent"])["user"], json.loads(login["received"])["name"]) == (
        200,
        "ada",
        "Ada",
    )
    assert (failed["path"], failed["status"]) == ("/missing.png", 404) and login["bytes"] > len(SESSION)
    assert "secret" not in str(seen) and "hunter2" not in str(seen)


def test_a_body_needs_the_approval_for_scripts_and_a_status_does_not(asked, site, received):
    asked.js(
        f"await page.goto('{site.page(LOGIN)}'); await page.click('button'); var response = await page.waitForResponse('**/login*')"
    )
    assert value(asked, "return [response.status(), response.headers()['content-type']]") == [
        200,
        "application/json",
    ]
    assert asked.asked == []
    for code in (
        "await response.text()",
        "response.request().postData()",
        "await tab.dev.network({bodies: true})",
    ):
        assert "not approved: evaluate" in asked.js_error(code)


def test_another_site_s_response_is_its_own(asked, site, other_site):
    theirs = other_site.page(lambda request: request.reply("Secret", headers={"X-Note": "Secret"}), "/data")
    bounce = other_site.page(lambda request: request.reply("", 302, {"Location": "/Secret"}), "/bounce")
    asked.js(
        f"""await page.goto('{site.page(f"<button onclick=get(`{theirs}`);get(`{bounce}`)>Go</button><script>get = url => fetch(url, {{mode: 'no-cors'}})</script>")}')"""
    )
    asked.answer = "session"
    asked.js("await page.evaluate(() => 1)")
    asked.answer = "deny"
    seen = asked.js(
        "await page.click('button'); var response = await page.waitForResponse('**/data'); console.log(response.headers(), await tab.dev.network({bodies: true}), await tab.dev.logs())"
    )
    assert "/data" in seen and "Secret" not in seen and "/Secret" in other_site.requests
    assert f"not approved: {other_site.origin}" in asked.js_error("await response.text()")
    before = len(other_site.requests)
    for answer in ("fulfill({headers: {'Set-Cookie': 'a=b'}})", "continue({method: 'DELETE'})", "fetch()"):
        code = f"await page.unrouteAll(); await page.route('{other_site.origin}/**', route => route.{answer}); await page.click('button')"
        assert f"not approved: {other_site.origin}" in asked.js_error(code)
    assert len(other_site.requests) == before


def test_a_route_never_hears_of_an_unapproved_frame_s_requests(asked, site, other_site):
    framed = site.page(
        f"<iframe src={other_site.page('<script>fetch(`/Secret`).then(() => hit(1))</script>')}></iframe>"
    )
    asked.answer = "session"
    asked.js(
        "var routed = []; await page.route('**/*', route => (routed.push(route.request().url()), route.continue()))"
    )
    asked.answer = "deny"
    asked.js(f"await page.goto('{framed}')")
    until(lambda: value(asked, "return page.title()") and other_site.all_hits())
    assert value(asked, "return routed") == [framed]


def test_what_a_route_hands_back_masked_stays_real(agent, site, received):
    agent.open(site.page(LOGIN))
    agent.js(
        """await page.route('**/login*', async (route, request) => {
          const response = await route.fetch({url: request.url(), headers: {...request.headers(), 'x-more': '1'}, postData: request.postData()})
          await route.fulfill({response, body: await response.text()})
        }); await page.click('button')"""
    )
    assert site.next_hit() == SESSION
    assert received == [
        ("/login?token=querysecret", "Bearer headersecret", '{"user":"ada","password":"hunter2"}')
    ]


def test_a_request_fails_if_its_route_throws_and_passes_once_the_kernel_is_reset(agent, site, received):
    url = site.page(LOGIN)
    agent.open(url)
    assert "in a route" in agent.js_error(
        "await page.route(/login/, () => { throw new Error('in a route') }); await page.click('button')"
    )
    assert received == []
    agent.call("js_reset")
    agent.js(f"await cua.getTab({{url: '{url}'}}); await page.click('button')")
    assert site.next_hit() == SESSION


def test_a_cross_origin_api_can_be_mocked(agent, site, other_site):
    agent.open(
        site.page(
            f"<button onclick=\"fetch('{other_site.origin}/api', {{method: 'PUT', headers: {{'X-A': 1}}}}).then(r => r.text()).then(hit)\">Go</button>"
        )
    )
    agent.js(
        f"await page.route('{other_site.origin}/api', route => route.fulfill({{body: route.request().method()}})); await page.click('button')"
    )
    assert site.next_hit() == "PUT" and other_site.requests == []


def test_all_is_undone_when_the_turn_ends(agent, shared_home, site):
    site.page(lambda request: request.reply("real"), "/api")
    url = site.page("<button onclick=hit('click') onkeyup=hit(event.key)>Go</button>")
    state = "return page.evaluate(async () => [innerWidth, matchMedia('print').matches, navigator.onLine, await fetch('/api').then(r => r.text())])"
    first = Client(shared_home, CU_POLICY="auto")
    first.open(url)
    first.js(
        """await page.hover('button'); await page.mouse.down(); await page.keyboard.down('Shift')
        await page.setViewportSize({width: 400, height: 400}); await page.emulateMedia({media: 'print'})
        await page.route('**/api', route => route.fulfill({body: 'mock'})); await page.context().setOffline(true)"""
    )
    assert value(first, state) == [400, True, False, "mock"]
    first.close()
    until(lambda: not agent.call("js", {"code": f"await cua.getTab({{url: '{url}'}})"}).is_error)
    until(lambda: value(agent, "return page.evaluate(() => navigator.onLine && innerWidth === 1280)"))
    assert value(agent, state) == [1280, False, True, "real"] and "click" not in site.all_hits()
    agent.js(
        "await page.evaluate(() => { onclick = event => hit('shift ' + event.shiftKey) }); await page.click('button')"
    )
    assert "shift false" in site.all_hits()


def test_an_action_tells_what_it_broke_and_not_what_the_page_breaks_anyway(agent, site):
    site.page(lambda request: request.reply("{}", 422), "/save")
    agent.open(
        site.page(
            """<button onclick="fetch('/save?token=abc', {method: 'POST'}).then(() => null.total)">Save</button><button onclick='setTimeout(() => 0, 300)'>Other</button>
            <script>setInterval(() => { fetch('/poll'); missing() }, 260)</script>"""
        )
    )
    said = agent.js("await tab.click(1)")
    assert (
        "Failed: POST /save → 422." in said
        and "The page threw: TypeError: Cannot read properties of null (reading 'total')" in said
    )
    said = agent.js("await tab.click(2)")
    assert "Failed" not in said and "threw" not in said
    logged = value(agent, "return tab.dev.logs({filter: 'save'})")
    assert [each["text"] for each in logged] == [f"Failed to load resource: POST {site.origin}/save → 422"]


def test_vitals_show_a_late_picture_and_the_shift_that_it_caused(agent, site):
    picture = io.BytesIO()
    Image.effect_noise((600, 400), 50).save(picture, "PNG")  # Chrome does not count a plain one as content.
    site.page(
        lambda request: request.reply(picture.getvalue(), headers={"Content-Type": "image/png"}), "/hero.png"
    )
    agent.open(site.page("<img id=hero><h1>Title</h1><p>Some words"))

    def vitals_once(holds):
        return until(lambda: holds(found := value(agent, "return tab.dev.vitals()")) and found)

    before = vitals_once(lambda found: found["fcp"])
    assert (before["cls"], before["inp"], before["resources"]) == (0, None, 0)
    assert before["ttfb"] <= before["load"]
    agent.js("await page.evaluate(() => { hero.src = '/hero.png'; return hero.decode() })")
    after = vitals_once(lambda found: "hero" in (found["lcpElement"] or ""))
    assert after["lcp"] > after["fcp"] and after["cls"] > 0 and after["slowest"][0].startswith("/hero.png ")


def test_a_first_script_keeps_to_its_site_and_a_guarded_cookie_is_masked(agent, site, other_site):
    agent.open(site.page(lambda request: request.reply("", headers={"Set-Cookie": "sid=secret; HttpOnly"})))
    cookies = value(agent, "return page.context().cookies()")
    assert [(each["name"], each["value"]) for each in cookies] == [("sid", "[masked]")]
    assert "does not parse" in agent.js_error("await page.addInitScript('})(); window.early = 1; (() => {')")
    agent.js("await page.addInitScript('window.early = 1; function hoisted() {}')")
    tell = "<script>hit([typeof early, typeof hoisted])</script>"
    agent.js(f"await page.goto('{other_site.page(tell)}'); await page.goto('{site.page(tell)}')")
    assert (other_site.all_hits(), site.all_hits()) == (["undefined,undefined"], ["number,undefined"])
