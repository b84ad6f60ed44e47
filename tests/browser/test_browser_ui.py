# ruff: noqa: E501 (each page is one string)
"""Whatever Chrome would put over a page is kept away or reported, and the page goes on taking input."""

import json
import re
import shutil

import pytest

from support.client import Client, index_of
from support.home import Home
from support.waiting import until
from support.xvfb import Screen

PASSKEY = "{challenge: new Uint8Array(16), rp: {name: 'x'}, user: {id: new Uint8Array(4), name: 'a', displayName: 'a'}, pubKeyCredParams: [{type: 'public-key', alg: -7}]}"
FRAME = "document.body.appendChild(document.createElement('iframe'))"
SHEETS = [
    ("print()", "undefined", "asked to print"),
    ("document.execCommand('print')", "true", "asked to print"),
    (f"{FRAME}.contentWindow.print()", "undefined", "asked to print"),
    ("{ const slip = open(); slip.document.write('Slip'); slip.print(); slip.close() }", "undefined", "asked to print"),
    (f"navigator.credentials.create({{publicKey: {PASSKEY}}})", "NotAllowedError", "passkey"),
    ("navigator.credentials.get({digital: {requests: [{protocol: 'openid4vp-v1-unsigned', data: {}}]}})", "NotAllowedError", "an ID"),
    ("navigator.credentials.get({identity: {mode: 'active', providers: [{configURL: '/idp', clientId: 'a'}]}})", "NotAllowedError", "an account"),
    ("navigator.mediaDevices.getDisplayMedia()", "NotAllowedError", "see the screen"),
    ("navigator.usb.requestDevice({filters: []})", "NotFoundError", "a device"),
    ("navigator.serial.requestPort()", "NotFoundError", "a device"),
    ("new PaymentRequest([{supportedMethods: location.origin}], {total: {label: 'x', amount: {currency: 'USD', value: '1'}}}).show()", "AbortError", "payment"),
    ("document.body.requestPointerLock()", "NotAllowedError", "capture the mouse"),
    ("{ location = 'tel:123' }", "undefined", '"tel:123"'),
    ("open('slack://open')", "null", '"slack://open"'),
    ("{ location = '/to-app' }", "undefined", '"zoommtg://join"'),
    ("Object.assign(document.createElement('a'), {href: 'vscode://x', target: '_blank'}).click()", "undefined", '"vscode://x"'),
    (f"{{ {FRAME}.src = 'teams://call' }}", "undefined", "another app"),
]  # fmt: skip
PERMISSIONS = [
    ("new Promise((yes, no) => navigator.geolocation.getCurrentPosition(yes, error => no({name: error.code})))", "1", "location"),
    ("new Promise((yes, no) => navigator.geolocation.watchPosition(yes, error => no({name: error.code})))", "1", "location"),
    ("Notification.requestPermission()", "denied", "notifications"),
    ("navigator.clipboard.readText()", "NotAllowedError", "clipboard"),
    ("navigator.mediaDevices.getUserMedia({video: true})", "NotAllowedError", "camera"),
    ("new Promise((_, no) => Object.assign(new webkitSpeechRecognition(), {onerror: event => no({name: event.error})}).start())", "not-allowed", "microphone"),
]  # fmt: skip


@pytest.fixture(scope="module", params=["headless", "windowed"])
def browser(request):
    """An agent. `opened` is the file in which a stand-in for the desktop notes each app that is opened."""
    home = Home()
    for name in ("xdg-open", "xdg-email", "xdg-settings"):
        home.write(
            f"bin/{name}", '#!/bin/sh\n[ "$1" = get ] || [ "$1" = check ] || echo "$@" >>"$HOME/opened"\n'
        ).chmod(0o755)
    # With no microphone or camera, Chrome would refuse without asking.
    chrome = f'#!/bin/sh\nexec {shutil.which("chromium")} --use-fake-device-for-media-stream "$@"\n'
    home.write("bin/chromium", chrome).chmod(0o755)
    screen = Screen(home) if request.param == "windowed" else None
    display = {"DISPLAY": screen.display} if screen else {}
    client = Client(home, CU_POLICY="auto", PATH=f"{home.path}/bin:{home.env['PATH']}", **display)
    client.screen, client.opened, client.home = screen, home.path / "opened", home
    yield client
    client.close()
    home.close()


def show(browser, site, content):
    """Opens a page, by a name since passkeys need one, and returns its tree."""
    page = site.page(f"<button onclick=hit('alive')>Probe</button>{content}")
    browser.tree = browser.open(page.replace("127.0.0.1", "localhost"))
    return browser.tree


def buttons(cases):
    calls = ", ".join(f"() => {code}" for code, _, _ in cases)
    run = f"<script>run = async n => hit(await (async () => [{calls}][n]())().catch(error => error.name))</script>"
    return run + "".join(f"<button onclick=run({n})>Case {n}.</button>" for n in range(len(cases)))


def click(browser, name, options="{}"):
    return browser.js(f"await tab.click({index_of(browser.tree, name)}, {options})")


def told_once(browser, words, told):
    """A notice that is late for its action comes with a later result."""
    return until(lambda: words in (text := told + browser.js("await tab.title()")) and text)


def assert_alive(browser, site):
    click(browser, "button Probe")
    assert site.next_hit() == "alive" and not browser.opened.exists()


def test_sheets_are_cancelled_and_told_of(browser, site):
    site.page(lambda request: request.reply("", 302, {"Location": "zoommtg://join"}), "/to-app")
    show(browser, site, buttons(SHEETS))
    for n, (code, outcome, words) in enumerate(SHEETS):
        told = click(browser, f"button Case {n}.")
        assert (site.next_hit(), words in told) == (outcome, True), (code, told)
        assert_alive(browser, site)


def test_links_open_no_app(browser, site):
    links = "<a href=tel:1>Call</a> <a href=mailto:a@example.com target=_blank>Write</a> <a href=sms:2 onclick='event.stopPropagation()'>Text</a>"
    show(browser, site, f"{links} <a href=tel:3 onclick=\"hit('own'); return false\">Own</a>")
    for name in ("Call", "Write", "Text"):
        assert "another app, which cu did not open" in click(browser, f"link {name}")
        assert_alive(browser, site)
    assert "another app" not in click(browser, "link Own") and site.next_hit() == "own"


def test_a_frame_that_is_written_with_an_app_s_address(browser, site):
    show(
        browser,
        site,
        "<button onclick=\"document.body.insertAdjacentHTML('beforeend', '<iframe src=slack://open></iframe>')\">Join</button>",
    )
    told = click(browser, "button Join")
    assert "another app" in told
    if browser.screen:
        assert "you can reload" in told
        browser.tree = browser.js("await tab.reload(); await tab.getAXState({disableDiffing: true})")
    assert_alive(browser, site)


def test_an_app_link_that_cannot_be_stopped_is_told_of_and_a_reload_clears_it(browser, site, other_site):
    frame = other_site.page("<button onclick=\"top.location = 'tel:9'\">Call</button>")
    show(browser, site, f"<iframe src={frame}></iframe>")
    assert "may be asking the user" in click(browser, "button Call")
    probe = {"code": f"await tab.click({index_of(browser.tree, 'button Probe')})"}
    until(lambda: "opening an app covers the page" in browser.call("js", probe).text)
    site.hits.queue.clear()  # Chrome takes a moment to ask.
    browser.tree = browser.js("await tab.reload(); await tab.getAXState({disableDiffing: true})")
    assert_alive(browser, site)


def test_a_page_that_prints_as_it_loads(browser, site, other_site):
    frame = other_site.page("<script>print(); hit('frame')</script>")
    tree = show(
        browser,
        site,
        f"<script>onafterprint = () => hit('after'); print()</script><iframe src={frame}></iframe>",
    )
    assert "Nothing was printed" in tree and (site.next_hit(), other_site.next_hit()) == ("after", "frame")
    assert_alive(browser, site)


def test_a_permission_is_never_granted_and_can_be_refused(browser, site):
    show(browser, site, buttons(PERMISSIONS))
    for n, (code, outcome, words) in enumerate(PERMISSIONS):
        told = told_once(browser, words, click(browser, f"button Case {n}."))
        assert "Only the user can allow" in told, code
        if browser.screen:
            assert not site.all_hits() and "use deny" in told
            browser.js("await tab.deny()")
        assert site.next_hit() == outcome, code
    assert "not asking" in browser.js_error("await tab.deny()")
    assert browser.js("await tab.playwright.evaluate(() => Notification.permission)").startswith("default")


def test_a_frame_s_wish_for_its_cookies_is_never_granted(browser, site, other_site):
    ask = "document.requestStorageAccess().then(() => hit('granted'), error => hit(error.name))"
    frame = other_site.page(f'<button onclick="{ask}">Ask</button>')
    # Chrome asks only about a site that has been used by itself.
    browser.js(
        f"await tab.click({index_of(browser.open(other_site.page('<button>Use</button>')), 'button Use')})"
    )
    show(browser, site, f"<iframe src={frame}></iframe>")
    assert "Only the user can allow" in told_once(browser, "its cookies", click(browser, "button Ask"))
    if browser.screen:
        assert not other_site.all_hits()
        browser.js("await tab.deny()")
    assert other_site.next_hit() == "NotAllowedError"
    assert_alive(browser, site)


def test_a_public_page_does_not_reach_this_computer(browser, site, other_site):
    reach = (
        f"fetch('{other_site.page('')}', {{mode: 'no-cors'}}).then(() => say('reached'), () => say('failed'))"
    )
    page = f'<script>say = text => document.title = text</script><button onclick="{reach}">Reach</button>'
    public = {"Content-Security-Policy": "treat-as-public-address"}
    browser.tree = browser.open(site.page(lambda request: request.reply(page, 200, public)))
    assert "Only the user can allow" in told_once(browser, "this computer", click(browser, "button Reach"))
    if browser.screen:
        browser.js("await tab.deny()")
    until(lambda: "failed" in browser.js("await tab.title()"))
    assert not other_site.requests


def test_the_browser_s_menu_stays_shut_and_a_page_s_own_opens(browser, site):
    own = '<button oncontextmenu="hit(event.defaultPrevented); return false">Own</button>'
    show(
        browser,
        site,
        f"{own}<button onclick='document.body.requestFullscreen().then(() => hit(1), error => hit(error.name))'>Full</button>",
    )
    right = json.dumps({"mouseButton": "right"})
    assert "menu" not in click(browser, "button Own", right) and site.next_hit() == "false"
    assert ("no menu of its own" in click(browser, "button Probe", right)) == bool(browser.screen)
    assert_alive(browser, site)
    click(browser, "button Full")
    assert site.next_hit() == ("NotAllowedError" if browser.screen else "1")


def test_saving_through_a_picker_is_a_download(browser, site):
    save = "const file = await (await showSaveFilePicker({suggestedName: 'plan.txt'})).createWritable(); await file.write('one two'); await file.write({type: 'write', position: 4, data: 'six!'}); await file.truncate(7); await file.close()"
    show(browser, site, f'<button onclick="(async () => {{ {save} }})()">Save</button>')
    click(browser, "button Save")
    saved = browser.home.cu_home / "state/downloads/plan.txt"
    until(saved.exists)
    assert saved.read_text() == "one six"


def guarded(site, content):
    def route(request):
        if request.headers.get("Authorization") == "Basic YW5uOnDDpHNz":  # ann:päss
            return request.reply(content)
        return request.reply("", 401, {"WWW-Authenticate": 'Basic realm="Staff", charset="UTF-8"'})

    return site.page(route)


def test_a_page_that_asks_for_a_password(browser, site):
    assert f"{site.origin} asks for a user name and password" in browser.open(
        guarded(site, "<h1>Payroll</h1>")
    )
    assert "refused that user name" in browser.js_error("await tab.authenticate('ann', 'wrong')")
    assert "Payroll" in browser.js("await tab.authenticate('ann', 'päss')")
    assert "has asked" in browser.js_error("await tab.authenticate('ann', 'päss')")


def test_a_new_tab_that_is_asked_for_a_password(browser, site):
    show(browser, site, f"<a href={guarded(site, '<h1>Payroll</h1>')} target=_blank>Open</a>")
    opened = re.search("opened: (\\w+)", click(browser, "link Open"))[1]
    assert "password" in browser.js(f"tab = await cua.getTab('{opened}')")
    assert "Payroll" in browser.js("await tab.reload(); await tab.authenticate('ann', 'päss')")


@pytest.mark.parametrize("browser", ["headless"], indirect=True)
def test_a_request_that_is_asked_for_a_password(browser, site):
    path = guarded(site, "figures").removeprefix(site.origin)
    show(
        browser,
        site,
        f"<button onclick=\"fetch('{path}').then(reply => reply.text()).then(hit, () => hit('failed'))\">Load</button>",
    )
    said = browser.js_error("await tab.click('Load'); await tab.click('Probe')")
    assert "password dialog covers the page" in said
    assert said.count("asks for a user name") == 1 and "Not final" not in said
    browser.js("await tab.deny()")
    assert site.next_hit() == "failed"
    assert_alive(browser, site)
    click(browser, "button Load")
    said = browser.js("await tab.authenticate('ann', 'päss')")
    assert "repeat the step" in said and "Do not repeat" not in said
    click(browser, "button Load")
    assert [site.next_hit(), site.next_hit()] == ["failed", "figures"]
