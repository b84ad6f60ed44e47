# ruff: noqa: E501 (each page is one string)
import io
import json

import pytest
from PIL import Image

from support.client import index_of
from support.site import FORM

LIST = """<ul><li data-testid=a>Apples <button onclick="hit('apples')">Buy</button>
<li>Pears <button onclick="hit('pears')" disabled>Buy</button><li hidden>Plums</ul>
<input placeholder=Search value=fig><input type=password value=hunter2 aria-label=Key><h2>Fruit</h2>"""


def value(agent, expression):
    code = f"var page = tab.playwright; console.log('=' + JSON.stringify(await ({expression})))"
    return json.loads(agent.js(code).rpartition("\n=")[2].removeprefix("="))


def test_history_moves(agent, site):
    first, second = site.page("<title>A</title>One"), site.page("Two")
    agent.open(first)
    assert "no page to go forward" in agent.js_error("await tab.forward()")
    assert "text One" in agent.js(f"await tab.goto('{second}'); await tab.back()")
    assert "text Two" in agent.js("await tab.forward()")
    before = len(site.requests)
    agent.js("await tab.reload()")
    assert len(site.requests) == before + 1
    agent.js(f"await tab.goto('{second}#part'); await tab.back()")
    assert value(agent, "Promise.all([tab.url(), tab.title()])") == [second, "Test page"]


def test_a_form_is_done_by_locators_without_looking(agent, site):
    agent.js(f"""const browser = await cua.getBrowser(); tab = await browser.tabs.new(); var page = tab.playwright
        await tab.goto('{site.page(FORM)}')
        await page.getByLabel('name').fill('Ada'); await page.getByLabel(/^Pass/).pressSequentially('pw')
        await page.getByRole('combobox').selectOption({{label: 'Green'}}); await page.getByLabel('Send news').check()
        await page.expectNavigation(() => page.getByRole('button', {{name: 'Submit', exact: true}}).click(), {{url: '**/submit'}})
        await page.waitForLoadState({{state: 'load'}}); await page.getByText('thank you').waitFor()""")
    assert site.submitted == [{"name": "Ada", "password": "pw", "colour": "g", "news": "on"}]
    assert (
        value(agent, "(await browser.tabs.selected()).id === (await browser.user.claimTab(tab)).id") is True
    )
    assert value(agent, "(await browser.user.openTabs()).some(each => each.id === tab.id)") is True


def test_locators_read(agent, site):
    agent.open(site.page(LIST))
    for expression, expected in {
        "page.locator('li').count()": 3,
        "page.getByRole('listitem').count()": 2,
        "page.getByRole('listitem').filter({hasText: 'pears'}).getByRole('button').isEnabled()": False,
        "page.locator('li', {has: page.locator(':disabled')}).innerText()": "Pears Buy",
        "page.getByTestId('a').or(page.getByRole('heading', {level: 2})).allInnerTexts()": [
            "Apples Buy",
            "Fruit",
        ],
        "page.locator('li').and(page.getByText('Plums')).isVisible()": False,
        "page.locator('li').last().textContent()": "Plums",
        "(await page.locator('li').all())[0].getAttribute('data-testid')": "a",
        "page.getByPlaceholder('sea').inputValue()": "fig",
        "page.getByLabel('Key').inputValue()": "••••••••",
        "page.getByLabel('Key').getAttribute('VALUE')": "••••••••",
        "page.locator('[value^=h], :has([value^=h]), [v\\\\61lue^=h]').count()": 0,
        "page.locator('h2').evaluate((node, end) => node.tagName + end + typeof hit, '!')": "H2!function",
        "page.locator('li').evaluateAll(nodes => nodes.length)": 3,
        "page.evaluate(async ({n}) => ({twice: n * 2}), {n: 4})": {"twice": 8},
        "page.evaluate('document.title')": "Test page",
        "page.evaluate('Promise.resolve([1])')": [1],
        "(await page.domSnapshot()).includes('heading Fruit')": True,
    }.items():
        assert value(agent, expression) == expected, expression


def test_locators_wait_and_cross_frames_and_shadow_roots(agent, site, other_site):
    late = "setTimeout(() => h.attachShadow({mode: 'open'}).innerHTML = '<button onclick=hit(1)>Late</button>', 400)"
    agent.open(
        site.page(f"<iframe id=f src={other_site.page(f'<p id=h></p><script>{late}</script>')}></iframe>")
    )
    agent.js("await tab.playwright.frameLocator('#f').locator('button').click({timeoutMs: 25000})")
    assert other_site.next_hit() == "1"


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("playwright.getByText('Buy').click()", 'getByText("Buy") matches 2 elements'),
        ("playwright.locator('nav').click({timeoutMs: 50})", "nothing matches"),
        ("playwright.locator('button').last().click({timeoutMs: 50})", "is disabled"),
        ("playwright.locator('li[').count()", '"li[" is not a valid CSS selector'),
        ("playwright.locator(':nth-child(n of [value^=h])').count()", "holds a password"),
        ("playwright.locator('h2').waitFor({state: 'hidden', timeoutMs: 50})", "it is not hidden"),
        ("playwright.waitForURL('**/never', {timeoutMs: 50})", "gave up on the URL"),
        ("playwright.waitForEvent('worker')", "The events: close, console"),
        ("playwright.evaluate(() => missing)", "missing is not defined"),
        ("playwright.clickOn('x')", "Use one of: locator"),
        ("playwright.tap('button')", "Use click(selector)"),
        ("clipboard.readText()", "Use tab.paste"),
        ("screenshot({clip: {x: 9000, y: 0, width: 5, height: 5}})", "invalid clip"),
        ("screenshot({clip: {x: 0}})", "bad clip"),
    ],
)
def test_errors_name_the_cause(agent, site, step, message):
    agent.open(site.page(LIST))
    assert message in agent.js_error(f"await tab.{step}")
    assert not site.all_hits()


def test_text_is_selected_and_pasted_over(agent, site):
    tree = agent.open(
        site.page(
            "<input value='a cat, a cat' oninput=hit(value)><div contenteditable oninput=hit(innerHTML)>one <i>two</i> three</div>"
        )
    )
    field = index_of(tree, "textbox")
    assert "2 times" in agent.js_error(f"await tab.selectText({field}, 'cat')")
    agent.js(f"await tab.selectText({field}, 'cat', {{prefix: ', a '}}); await tab.paste(null, 'dog')")
    assert site.next_hit() == "a cat, a dog"
    html = "<b>2</b><img src=x onerror=hit(666)>"
    agent.js(
        f"await tab.selectText({field + 1}, 'three'); await tab.paste(null, '{html}', {{format: 'html'}})"
    )
    pasted = site.next_hit()
    assert "<b>2</b>" in pasted and "three" not in pasted and "onerror" not in pasted


def test_a_page_that_handles_paste_itself_gets_the_text(agent, site):
    agent.open(
        site.page("<textarea onpaste=\"hit(event.clipboardData.getData('text')); return false\"></textarea>")
    )
    assert "Value" not in agent.js("await tab.paste(1, 'x')")
    assert site.all_hits() == ["x"]


def test_a_click_can_hold_keys_and_last(agent, site):
    agent.open(
        site.page(
            "<button onmousedown='t = Date.now()' onclick='hit([event.shiftKey, Date.now() - t > 150])'>Go</button>"
        )
    )
    agent.js("await tab.click(1, {key: 'shift', durationMs: 400})")
    assert site.next_hit() == "true,true"


def test_a_key_can_be_held(agent, site):
    agent.open(
        site.page(
            "<input onkeydown='t = event.timeStamp' onkeyup='hit([event.key, event.timeStamp - t > 150])'>"
        )
    )
    agent.js("await tab.pressKey(1, 'shift+a', {durationMs: 400})")
    assert site.next_hit() == "A,true"


def test_console_messages_are_kept_from_the_start_and_masked(agent, site):
    agent.open(site.page("<script>console.warn('token=abc123', {n: 1}, 2, true); missing()</script>"))
    warning, error = value(agent, "tab.dev.logs()")
    assert (warning["type"], warning["text"]) == ("warning", "token=[masked] {n: 1} 2 true")
    assert "missing is not defined" in error["text"]
    assert value(agent, "tab.dev.logs({levels: ['warn']})") == [warning]


def test_a_file_chooser_can_be_awaited(agent, site, shared_home):
    shared_home.write("project/a.txt", "a")
    agent.open(site.page("<input type=file multiple onchange=hit(files[0].name)>"))
    agent.js("""const [chooser] = await Promise.all([tab.playwright.waitForEvent('filechooser'), tab.click(1)])
        if (chooser.isMultiple()) await chooser.setFiles(['a.txt'])""")
    assert site.next_hit() == "a.txt"


def test_a_picture_of_a_very_long_page_stays_small(agent, site):
    agent.open(
        site.page(
            "<body style=margin:0><div style=height:19000px></div><div style=height:1000px;background:blue>"
        )
    )
    result = agent.call("js", {"code": "await tab.getScreenshot({fullPage: true})"})
    assert result.images, result.text
    data = result.images[0]
    picture = Image.open(io.BytesIO(data))
    red, _, blue = picture.getpixel((9, 1560))
    assert picture.height == 1568 and blue > 200 > red


def test_a_popup_that_closes_itself_is_no_failure(agent, site):
    popup = site.page("<button onclick=window.close()>Apply</button>")
    agent.open(
        site.page(f"<button onclick=window.open('{popup}')>Pick</button><button onclick=hit(1)>Save</button>")
    )
    opened = agent.js("await tab.click('Pick')").partition("opened: ")[2][:8]
    said = agent.js(
        f"""const popup = await cua.getTab('{opened}', {{emit: false}}); await popup.click('Apply')
        while ((await cua.listTabs({{emit: false}})).some(each => each.id === '{opened}'));
        await tab.click('Save')"""
    )
    assert f"Tab {opened} has closed." in said and "could not be read" not in said
