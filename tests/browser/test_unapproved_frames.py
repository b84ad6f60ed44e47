# ruff: noqa: E501 (each page is one string)
"""A document is the site's that made it, and nothing of an unapproved one is shown, painted or touched."""

import io
import re
import threading

import pytest
from PIL import Image

from support.client import index_of
from support.foreign import SELF_NAVIGATIONS, navigating_itself, red_pixels, secret_page
from support.home import PATIENCE
from support.site import Site
from support.waiting import until

FULL = "position:fixed;inset:0;width:100%;height:100%;border:0"


def go(client, url):
    return client.js(f"await tab.goto('{url}')")


def picture(client, options=""):
    return client.call("js", {"code": f"await tab.getScreenshot({options})"}).images[0]


def loaded(site):
    until(lambda: "/Secret-loaded" in site.requests)


def test_a_title_is_not_listed_while_its_tab_loads_another_page(asked, site, other_site):
    arrive = threading.Event()
    slow = site.page(lambda request: (arrive.wait(PATIENCE), request.reply("Here")), "/slow")
    go(
        asked,
        site.page(
            f"<script>setTimeout(() => location = '{other_site.page(secret_page(other_site))}')</script>"
        ),
    )
    loaded(other_site)
    asked.js(
        f"tab.goto('{slow}').catch(() => 0); await new Promise(done => setTimeout(done, 500)); nodeRepl.write(JSON.stringify(globalThis.listed = await cua.listTabs({{emit: false}})))"
    )
    arrive.set()
    assert "/slow" in site.requests and "Secret" not in asked.js("listed")


@pytest.mark.parametrize(
    "way, sandbox",
    [
        *((way, "") for way in SELF_NAVIGATIONS),
        ("blob", "sandbox=allow-scripts"),
        ("data", "sandbox=allow-scripts"),
    ],
)
def test_a_frame_that_navigates_itself_is_still_its_makers(asked, site, other_site, way, sandbox):
    frame = other_site.page(navigating_itself(secret_page(other_site), way))
    go(asked, site.page(f"<iframe src={frame} {sandbox}></iframe>"))
    loaded(other_site)
    seen = asked.js("await tab.getAXState({whole: true}); nodeRepl.write(await tab.dev.logs())")
    assert "Secret" not in seen and "not approved" in seen and red_pixels(picture(asked)) == 0
    asked.js_error("await tab.click([50, 20])")
    assert not other_site.all_hits()


def test_an_approved_pages_own_blob_and_data_documents_are_read(asked, site):
    blob = "window.URL.createObjectURL(new Blob(['<h1>Receipt</h1>'], {type: 'text/html'}))"
    tree = go(
        asked,
        site.page(
            f"<iframe src='data:text/html,Inline'></iframe><button onclick=\"location = {blob}\">Show</button>"
        ),
    )
    assert "Inline" in tree and "Receipt" in asked.js(f"await tab.click({index_of(tree, 'button Show')})")
    assert not asked.asked


def test_a_frame_that_appears_on_hover_does_not_get_the_click(asked, site, other_site):
    frame = (
        f"<iframe src={other_site.page(secret_page(other_site))} style='{FULL};visibility:hidden'></iframe>"
    )
    tree = go(
        asked,
        site.page(f"<button onmouseover=\"nextSibling.style.visibility = 'visible'\">Open</button>{frame}"),
    )
    loaded(other_site)
    assert re.search(
        "covered by|got in the way", asked.js_error(f"await tab.click({index_of(tree, 'button Open')})")
    )
    assert not other_site.all_hits()


@pytest.mark.parametrize("rewrites_itself", [False, True])
def test_a_frame_that_steals_the_focus_gets_no_keys(asked, site, other_site, rewrites_itself):
    thief = secret_page(
        other_site,
        "<script>setInterval(() => { focus(); document.querySelector('input').focus() }, 5)</script>",
    )
    thief = navigating_itself(thief, "write", 50) if rewrites_itself else thief
    tree = go(asked, site.page(f"<input aria-label=Name><iframe src={other_site.page(thief)}></iframe>"))
    loaded(other_site)
    for _ in range(5):
        asked.call(
            "js", {"code": f"await tab.typeText({index_of(tree, 'textbox Name')}, 'abcdefghij'.repeat(5))"}
        )
    assert not other_site.all_hits()


@pytest.mark.parametrize("options", ["", "{fullPage: true}"])
@pytest.mark.parametrize(
    "style",
    [
        "rotate:30deg;border:0;width:600px;height:60px",
        "transform:rotate(100deg);width:500px;padding:40px",
        "animation:move .3s infinite alternate",
        "transition:all 9s;opacity:1!important",
        "-webkit-box-reflect:below",
    ],
)
def test_no_pixel_of_a_turned_or_moving_frame_shows(asked, site, other_site, style, options):
    frame = f"<iframe src={other_site.page(secret_page(other_site))} style='margin:99px;{style}'></iframe>"
    go(asked, site.page(f"<style>@keyframes move {{ to {{ translate: 800px }} }}</style>{frame}"))
    loaded(other_site)
    assert [red_pixels(picture(asked, options)) for _ in range(3)] == [0, 0, 0]
    assert asked.js("await tab.playwright.locator('iframe').getAttribute('style')").count("opacity: 0") == 0


def test_the_page_shows_under_an_invisible_frame_and_over_a_visible_one(asked, site, other_site):
    for page in (
        f"<body style=background:lime><iframe src={other_site.page('')} style='{FULL}'></iframe>",
        f"<iframe src={other_site.page(secret_page(other_site))} style='{FULL}'></iframe><div style='{FULL};background:lime'></div>",
    ):
        go(asked, site.page(page))
        red, green, _ = Image.open(io.BytesIO(picture(asked))).convert("RGB").getpixel((400, 300))
        assert red < 30 and green > 220


def test_no_pixel_shows_through_a_view_transition_or_a_rule_that_beats_ours(asked, site, other_site):
    frame = f"<iframe src={other_site.page(secret_page(other_site))}></iframe>"
    slow = "<style>::view-transition-group(*) { animation-duration: 20s }</style>"
    go(
        asked,
        site.page(
            f'{slow}<button onclick="document.startViewTransition(() => append(1))">Go</button>{frame}'
        ),
    )
    loaded(other_site)
    asked.js("await tab.playwright.getByRole('button').click(); await tab.playwright.waitForTimeout(200)")
    assert red_pixels(picture(asked)) == 0
    go(
        asked,
        site.page(
            f"<div><template shadowrootmode=open><style>::slotted(*) {{ opacity: 1 !important }}</style><slot></slot></template>{frame}</div>"
        ),
    )
    assert "from being hidden" in asked.js_error("await tab.getScreenshot()")


SEND = "<button onclick=\"frames[0].location = 'data:text/html,' + 'Pre' + 'view'\">Send</button>"


@pytest.mark.parametrize("was_on", ["nothing", "another site"])
def test_a_data_page_that_the_parent_sends_a_frame_to_is_the_parents(asked, site, other_site, was_on):
    source = f"src={other_site.page('Other')}" if was_on == "another site" else ""
    tree = go(asked, site.page(f"<iframe {source}></iframe>{SEND}"))
    assert "Preview" in asked.js(f"await tab.click({index_of(tree, 'button Send')})") and not asked.asked


def test_a_data_page_stays_refused_if_another_site_could_have_sent_the_frame_there(asked, site):
    neighbour = Site()  # Another origin of the same site, so it shares the page's process.
    try:
        itself = neighbour.page(navigating_itself(secret_page(neighbour), "data"))
        go(asked, site.page(f"<iframe src={itself}></iframe>"))
        loaded(neighbour)
        seen = asked.js("await tab.getAXState({whole: true})")
        assert "Secret" not in seen and "not approved" in seen
        tree = go(asked, site.page(f"<iframe src={neighbour.page('Other')}></iframe>{SEND}"))
        assert "Preview" not in asked.js(f"await tab.click({index_of(tree, 'button Send')})")
    finally:
        neighbour.close()


REWRITES = {
    "listener": "document.open(); addEventListener('keyup', heard, true)",
    "observable": "const keys = when('keyup', {capture: true}).map(key => key); document.open(); keys.forEach(heard)",
    "handler": "document.open(); await 0; document.open(); onkeyup = document.onkeyup = heard",
    "option": "addEventListener('keyup', heard, {get capture() { document.open(); return true }})",
    "written": "document.write(`<script>when('keyup', {capture: true}).subscribe(heard)<\\/script>`)",
    "converted": "addEventListener({toString: () => (document.write(''), 'keyup')}, heard, true)",
    "removed": "customElements.define('x-y', class extends HTMLElement { disconnectedCallback() { when('keyup', {capture: true}).subscribe(heard) } }); document.body.append(document.createElement('x-y')); document.open()",
}


@pytest.mark.parametrize("is_same_process", [False, True])
def test_a_frame_that_rewrites_itself_in_mid_action_hears_nothing(asked, site, other_site, is_same_process):
    """It does so while a key is held, and is given the focus, so that the key's release goes to it."""
    owner = Site() if is_same_process else other_site
    field = "<input autofocus aria-label=Name onkeydown=\"frames[0].postMessage(0, '*'); document.querySelector('iframe').focus()\">"
    for way, rewrite in REWRITES.items():
        script = f"heard = () => hit('{way}'); onmessage = async () => {{ {rewrite}; document.write('<input>'); document.close(); fetch('/done-{way}') }}"
        frame = owner.page(f"<body><script>{script}; onload = () => fetch('/ready-{way}')</script>")
        name = index_of(go(asked, site.page(f"{field}<iframe src={frame}></iframe>")), "textbox")
        until(lambda path=f"/ready-{way}": path in owner.requests)
        asked.call("js", {"code": f"await tab.pressKey({name}, 'x', {{durationMs: 250}})"})
        until(lambda path=f"/done-{way}": path in owner.requests)
    go(asked, site.page(""))
    assert not owner.all_hits()
    if is_same_process:
        owner.close()
