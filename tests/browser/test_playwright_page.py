# ruff: noqa: E501 (each page is one string)
"""What `tab.playwright` does that the real Playwright cannot vouch for: approvals, masks, and waits after settled actions."""

import io
import json

import pypdf
import pytest

from support.foreign import red_pixels, secret_page
from support.waiting import until

VISA = "4242424242424242"
SECRETS = f"""<form><label>Password <input type=password value=hunter2></label> <label>Card number <input value={VISA}></label>
<textarea aria-label=Notes>{VISA}</textarea><div contenteditable aria-label='Security code'><b>737</b></div><input type=submit value='Log in'></form>"""


def value(agent, code):
    printed = agent.js(f"console.log('=' + JSON.stringify(await (async () => {{ {code} }})()))")
    return json.loads(next(line for line in printed.splitlines() if line.startswith("="))[1:])


def test_no_read_gives_a_secret_away(agent, site):
    agent.open(site.page(SECRETS))
    reads = ("innerHTML", "innerText", "textContent", "ariaSnapshot")
    seen = agent.js(
        f"""console.log(await page.content(), await page.ariaSnapshot(), await page.locator('input').first().inputValue())
        for (const each of await page.locator('form, form *').all()) for (const read of {list(reads)}) console.log(await each[read]())"""
    )
    seen += agent.js_error("await page.locator('input, textarea, div, b').click()")
    seen += agent.js_error("await page.getByRole('textbox', {name: 'No'}).nth(9).click({timeout: 1})")
    seen += agent.js_error("await expect(page.getByLabel('Password')).toHaveValue('x', {timeout: 1})")
    assert "Log in" in seen and not any(secret in seen for secret in ("hunter2", "4242", "737"))


def test_no_selector_can_test_a_secret(agent, site):
    agent.open(site.page(SECRETS))
    guesses = [
        "[value^=h]", "form:has([value*='42'])", ":not(:not([value$='2']))", "//input[starts-with(@value, 'h')]",
        "//*[contains(., '737')]", "//*[@*='hunter2']", "text=4242", "text='737'", ":has-text('737')", "b:text-is('737')",
        "textarea:text-matches('^4')",
    ]  # fmt: skip
    counts = value(
        agent, f"return Promise.all({json.dumps(guesses)}.map(each => page.locator(each).count()))"
    )
    assert dict(zip(guesses, counts, strict=True)) == dict.fromkeys(guesses, 0)
    assert value(
        agent,
        "return [await page.locator('[value=\"Log in\"]').count(), await page.locator('//*[@value=\"Log in\"]').count()]",
    ) == [1, 1]


@pytest.fixture
def framed(asked, site, other_site):
    """On a page with a frame that is not approved, and which has the focus."""
    inner = other_site.page(
        secret_page(
            other_site,
            "<p>Secret words<iframe src=/Secret-inner></iframe><script>name = 'Secret'; missingSecret()</script>",
        ),
        "/Secret",
    )
    page = f"<body style=margin:0><iframe name=ad style='width:400px;height:300px' src={inner} onload=focus();this.focus()></iframe><p>Own words"
    asked.js(
        f"""var heard = []
        for (const kind of ['console', 'pageerror', 'request', 'response', 'framenavigated']) page.on(kind, each => heard.push(each.url?.() ?? String(each)))
        await page.goto('{site.page(page)}')"""
    )
    until(lambda: "/Secret-loaded" in other_site.requests)
    return asked


def test_an_unapproved_frame_shows_only_its_site(framed, site, other_site):
    listed = value(framed, "return page.frames().map(each => [each.name(), each.url()])")
    assert listed[1:] == [["ad", other_site.origin]]
    seen = framed.js(
        "console.log(await page.ariaSnapshot(), heard, await page.consoleMessages(), await page.pageErrors(), await page.requests(), await tab.dev.network())"
    )
    assert site.origin in seen and "Secret" not in seen
    for code in ("page.screenshot()", "page.locator('iframe').screenshot()"):
        assert not red_pixels(framed.call("js", {"code": f"await {code}"}).images[0])
    printed = bytes.fromhex(value(framed, "return (await page.pdf({printBackground: true})).toString('hex')"))
    text = "".join(each.extract_text() for each in pypdf.PdfReader(io.BytesIO(printed)).pages)
    assert "Own words" in text and "Secret" not in text and framed.asked == []


def test_an_unapproved_frame_cannot_be_read_or_touched(framed, other_site):
    for code in (
        "page.frame('ad').content()", "page.frame('ad').title()", "page.frame('ad').$('input')", "page.frame('ad').evaluate(() => 1)",
        "page.frameLocator('iframe').locator('body').ariaSnapshot()", "page.mouse.click(50, 50)", "page.mouse.move(50, 50)",
        "page.click('iframe', {position: {x: 50, y: 50}})", "page.click('iframe', {force: true})", "page.keyboard.down('a')",
        "page.keyboard.up('a')", "page.keyboard.type('a')", "page.keyboard.insertText('a')",
    ):  # fmt: skip
        assert f"not approved: {other_site.origin}" in framed.js_error(f"await {code}"), code
    for code in (
        "down()",
        "up()",
        "wheel(0, 9)",
    ):  # The mouse has not moved from the corner, where the frame is.
        assert "not approved" in framed.js_error(f"await page.mouse.{code}")
    framed.js("await page.mouse.move(600, 50); await page.mouse.down(); await page.mouse.move(700, 50)")
    assert "not approved" in framed.js_error("await page.mouse.move(50, 50)")
    assert not other_site.all_hits()


def test_a_popup_and_a_dialog_of_an_unapproved_site_stay_shut(asked, site, other_site):
    popup, asking = (
        other_site.page("Secret", "/Secret"),
        other_site.page("<script>onmessage = () => hit(confirm('Secret'))</script>"),
    )
    asked.js(
        f"await page.goto('{site.page(f'<a target=_blank href={popup}>Out</a><iframe src={asking}></iframe><button onclick=frames[0].postMessage(0,`*`)>Ask</button>')}')"
    )
    asked.js(
        "await page.click('a'); var popup = await page.waitForEvent('popup'); await popup.waitForLoadState()"
    )
    for code in ("popup.url()", "await popup.content()", "popup.frames()"):
        assert "not approved" in asked.js_error(code)
    asked.js(
        "var told = []; page.on('dialog', dialog => (told.push(dialog.message()), dialog.accept())); await page.click('button')"
    )
    until(lambda: value(asked, "return Boolean(await tab.getJsDialog())"))
    asked.js("await (await tab.getJsDialog()).dismiss()")
    assert other_site.next_hit() == "false" and value(asked, "return told") == []


def test_what_runs_a_script_asks_as_evaluate_does(asked, site):
    asked.js(f"await page.goto('{site.page('<button onclick=hit(1)>Go</button>')}')")
    for code in (
        "$eval('button', each => each.click())", "waitForFunction(() => hit(1))", "dispatchEvent('button', 'click')",
        "addScriptTag({content: 'hit(1)'})", "setContent('<script>hit(1)</script>')", "route('**', route => route.abort())",
        "addInitScript('hit(1)')", "request.get('/hit?1')", "context().cookies()", "evaluateHandle('hit(1)')",
    ):  # fmt: skip
        assert "not approved: evaluate" in asked.js_error(f"await page.{code}"), code
    assert not site.all_hits()


def test_a_wait_that_follows_its_action_is_in_time_and_takes_each_event_once(agent, site):
    site.page(lambda request: request.reply(request.path), "/api")
    site.page(
        lambda request: request.reply("a", headers={"Content-Disposition": "attachment; filename=a.txt"}),
        "/file",
    )
    next_page = site.page("Next")
    agent.open(
        site.page(
            f"<button onclick='fetch(`/api?${{++n}}`).then(r => r.text())'>Go</button><a href=/file>Get</a><a href={next_page}>On</a><script>n = 0</script>"
        )
    )
    assert (
        value(agent, "await page.click('button'); return (await page.waitForResponse('**/api*')).text()")
        == "/api?1"
    )
    assert "gave up" in agent.js_error("await page.waitForResponse('**/api*', {timeout: 50})")
    code = "await page.click('button'); const next = page.waitForResponse('**/api*'); await page.waitForTimeout(20); await page.click('button'); return (await next).text()"
    assert value(agent, code) == "/api?3"
    assert (
        value(
            agent,
            "await page.click('text=Get'); return (await page.waitForEvent('download')).text()",
        )
        == "a"
    )
    assert (
        value(agent, "await page.click('text=\"On\"'); return (await page.waitForNavigation()).url()")
        == next_page
    )
    assert "gave up" in agent.js_error("await page.waitForNavigation({timeout: 50})")


def test_a_wait_that_lost_or_whose_cell_failed_does_not_hold_the_cell(agent, site):
    agent.open(site.page("<p>Here"))
    never = "page.waitForSelector('h1', {timeout: 0}), page.waitForEvent('popup', {timeout: 0}), page.waitForURL('**/no', {timeout: 0})"
    assert (
        value(agent, f"return (await Promise.race([{never}, page.waitForSelector('p')])).innerText()")
        == "Here"
    )
    assert agent.js_error(f"[{never}]; throw new Error('own')") == "own"
    assert agent.js("1 + 1") == "2"


def test_a_listener_lasts_from_cell_to_cell_and_its_error_fails_the_cell(agent, site):
    agent.open(site.page("<button onclick=hit(confirm('Sure?'));console.log(1)>Go</button>"))
    agent.js("page.on('dialog', dialog => dialog.accept())")
    agent.js("await tab.click(1)")
    assert site.all_hits() == ["true"]
    assert "in a listener" in agent.js_error(
        "page.once('console', () => { throw new Error('in a listener') }); await tab.click(1)"
    )


def test_a_failure_names_the_candidates(agent, site):
    agent.open(
        site.page(
            "<button>Cancel</button><button>Save draft</button><a href=#>Publish</a><label>Surname <input></label>"
        )
    )
    for locator, words in {
        "getByRole('button')": 'matches 2 elements: button "Cancel", button "Save draft"',
        "getByRole('button', {name: 'Save all'})": 'Nearest: button "Save draft", button "Cancel"',
        "getByRole('button', {name: 'Publish'})": 'Nearest: link "Publish"',
        "getByLabel('Last name')": 'Nearest: textbox "Surname"',
    }.items():
        assert words in agent.js_error(f"await page.{locator}.click({{timeout: 1}})")


def test_a_locator_s_click_keeps_off_a_control_in_the_middle_of_its_element(agent, site):
    agent.open(
        site.page(
            "<div onclick=hit('row') style='display:flex;justify-content:space-between'>Row <button onclick=\"event.stopPropagation(); hit('delete')\" style=width:90%>Delete</button></div>"
        )
    )
    agent.js("await page.click('div')")
    assert site.all_hits() == ["row"]


def test_typing_with_no_field_is_told_and_a_space_never_presses_a_button(agent, site):
    agent.open(site.page("<button onclick=hit(1)>Go</button>"))
    assert "No field had the focus" in agent.js("await page.keyboard.type('ab')")
    assert "takes no text" in agent.js_error("await page.focus('button'); await page.keyboard.type('a b')")
    assert not site.all_hits()
