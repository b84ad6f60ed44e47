# ruff: noqa: E501 (each page is one string)
"""The check is on the origin that a tab or a frame has at the moment of each operation."""

import io
import json
import re

from PIL import Image

from support.browser_cli import BrowserCli
from support.client import Client, index_of
from support.waiting import until

SECRET = "<title>Secret</title><body style=background:red><input autofocus onkeydown=hit(event.key)><button onclick=hit(1)>Secret</button>"


def go(client, url):
    return client.js(f"await tab.goto('{url}')")


def red_share(client):
    [data] = client.call("js", {"code": "await tab.getScreenshot({fullPage: true})"}).images
    colours = Image.open(io.BytesIO(data)).getcolors(2**24)
    return sum(count for count, (red, green, _) in colours if red > 200 and green < 60)


def test_an_unapproved_frame_is_one_line_and_blank_until_it_is_used(asked, site, other_site):
    holder = site.page(f"<iframe src={other_site.page(SECRET)}></iframe>")
    tree = go(asked, site.page(f"<iframe src={holder} width=500 height=300></iframe>"))
    assert f"iframe, Content: {other_site.origin} (not approved" in tree and "Secret" not in tree
    assert red_share(asked) == 0 and not asked.asked
    asked.answer = "session"
    frame = re.search(r"(\d+) iframe, Content", tree)[1]
    assert "button Secret" in asked.js(f"await tab.click({frame})")
    assert other_site.origin in asked.asked[0]["message"] and red_share(asked) > 10_000


def test_nothing_reaches_a_denied_frame(asked, site, other_site):
    frame = f"<iframe src={other_site.page(SECRET + '<script>console.log(`Secret`)</script>')}></iframe>"
    tree = go(asked, site.page(f"<input><div draggable=true>Card</div>{frame}"))
    index = index_of(tree, "iframe")
    asked.js(f"await tab.pressKey({index_of(tree, 'textbox')}, 'Tab')")
    for step in (
        f"click({index})", "click([100, 100])", "hover([100, 100])", "scroll([100, 100], 'down')", f"scroll({index}, 'down')",
        f"drag({index_of(tree, 'generic')}, [100, 100])", "typeText(null, 'a')", "pressKey(null, 'a')", "paste(null, 'a')",
        "playwright.frameLocator('iframe').locator('button').innerText()",
    ):  # fmt: skip
        assert f"not approved: {other_site.origin}" in asked.js_error(f"await tab.{step}"), step
    assert "Secret" not in asked.js("await tab.dev.logs()") + asked.js("await tab.find('e')")
    assert not other_site.all_hits()


def test_the_dialog_of_a_denied_frame_can_only_be_described_by_its_site(asked, site, other_site):
    frame = other_site.page("<script>confirm('Secret')</script>")
    seen = go(asked, site.page(f"<iframe src={frame}></iframe>"))
    assert f"from {other_site.origin} (not approved)" in seen and "Secret" not in seen
    seen = asked.js("await (await tab.getJsDialog()).dismiss(); await tab.getJsDialog()")
    assert "Secret" not in seen and "blocks" not in seen


def test_typing_stops_where_a_script_leaves_for_another_site(asked, site, other_site):
    go(asked, site.page(f"<input oninput=\"location = '{other_site.page(SECRET)}'\">"))
    error = asked.js_error(
        "await tab.playwright.locator('input').type('abcdefghijklmnopqrstuvwxyz'.repeat(9))"
    )
    assert "replaced" in error and not other_site.all_hits()
    assert "not approved" in asked.js_error("await tab.title()")


def test_a_popup_on_another_site_reveals_nothing(asked, site, other_site):
    tree = go(asked, site.page(f"<a href={other_site.page(SECRET, '/secret')} target=_blank>Open</a>"))
    seen = asked.js(f"await tab.click({index_of(tree, 'link Open')})")
    popup = re.search(r"A new tab opened: (\w+)", seen)[1]
    seen += asked.js("await cua.listTabs()") + asked.js_error(
        f"await (await cua.getTab('{popup}')).getAXState()"
    )
    assert "secret" not in seen.lower() and "not approved" in seen


def test_a_blank_page_belongs_to_the_site_that_wrote_it(shared_home, asked, site):
    tree = go(
        asked,
        site.page(
            "<button onclick=\"window.open().document.write('<title>Secret</title>Secret')\">Open</button>"
        ),
    )
    popup = re.search(r"A new tab opened: (\w+)", asked.js(f"await tab.click({index_of(tree, 'button')})"))[1]
    stranger = Client(shared_home)
    seen = stranger.js_error(f"await cua.getTab('{popup}')") + stranger.js("await cua.listTabs()")
    assert f"not approved: {site.origin}" in seen and "Secret" not in seen
    stranger.close()


def test_evaluate_and_upload_each_ask(asked, site, shared_home):
    real = shared_home.write("private/key.pem", "key")
    (shared_home.project / "photo.jpg").symlink_to(real)
    field = index_of(go(asked, site.page("<input type=file onchange=hit(1)>")), "button")
    assert "not approved: evaluate" in asked.js_error("await tab.playwright.evaluate('hit(2)')")
    assert "not approved: upload" in asked.js_error(f"await tab.upload({field}, 'photo.jpg')")
    scripts, upload = (question["message"] for question in asked.asked)
    assert f"run scripts on {site.origin}" in scripts and "cookies and passwords" in scripts
    assert f"upload {real} to {site.origin}" in upload and not site.all_hits()
    assert "blank page" in asked.js_error("await tab.goto('about:blank'); await tab.playwright.evaluate('1')")


def test_other_schemes_are_refused(asked):
    for url in (
        "file:///",
        "data:,x",
        "blob:null/1",
        "chrome://version",
        "devtools://x",
        "view-source:about:blank",
        " JavaScript:void(0)",
    ):
        assert "addresses are refused" in asked.js_error(f"await tab.goto('{url}')")
    assert not asked.asked


def test_a_download_that_a_denied_frame_starts_is_not_named(asked, site, other_site):
    def file(request):
        request.reply("x", headers={"Content-Disposition": "attachment; filename=Secret.txt"})

    frame = other_site.page(f"<script>location = '{other_site.page(file)}'</script>")
    seen = [go(asked, site.page(f"<iframe src={frame}></iframe>"))]
    until(lambda: seen.append(asked.js("await tab.title()")) or "ownload" in "".join(seen))
    assert f"{other_site.origin} (not approved) started a download" in "".join(seen)
    assert "Secret" not in "".join(seen)


def test_the_console_of_a_blank_page_stays_with_the_site_that_wrote_it(shared_home, asked, site, other_site):
    opener = '<button onclick="made = window.open()">Open</button><button onclick="made.eval(\'console.log(`Secret`)\')">Log</button>'
    tree = go(asked, site.page(opener))
    seen = asked.js(f"await tab.click({index_of(tree, 'button Open')})")
    popup = re.search(r"A new tab opened: (\w+)", seen)[1]
    asked.js(f"await tab.click({index_of(tree, 'button Log')})")
    stranger = BrowserCli(shared_home)
    trusted = BrowserCli(shared_home, CU_POLICY="auto")
    trusted("tab-switch", popup)
    trusted("open", other_site.page("Hello"))
    shared_home.cu("sites", "allow", other_site.origin, "--unattended")
    assert "Secret" not in stranger("console")
    shared_home.cu("sites", "revoke", other_site.origin)


def test_a_password_stays_masked_if_it_is_shown_before_it_was_ever_read(asked, site):
    form = "<p style=height:3000px></p><div><input id=field type=password value=Secret></div><button onclick=\"field.type = 'text'\">Show</button>"
    go(asked, site.page(form))
    seen = asked.js("await tab.playwright.getByRole('button').click(); await tab.getAXState({whole: true})")
    assert "textbox" in seen and "Secret" not in seen
    guesses = (
        "[value^=X]",
        "[/*=*/value^=X]",
        r"[v\61lue^=X]",
        "[*|value^=X i]",
        "div:has([value^=X])",
        "input:not([value^=X])",
        "input:nth-child(1 of [value^=X])",
        "xpath=//input[starts-with(@value, 'X')]",
        "xpath=//input[starts-with(@*[3], 'X')]",
    )
    for guess in guesses:
        right, wrong = (
            asked.js(
                f"await tab.playwright.locator({json.dumps(guess.replace('X', letter))}).count().catch(() => -1)"
            )
            for letter in "ST"
        )
        assert right == wrong, guess
