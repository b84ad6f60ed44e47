import io
import json
import re

import pytest
from PIL import Image

from cu_core.browser.chromium.locate import find_browser
from support.client import Client, body, index_of

LONG = "".join(f"<p style='height:100px'>Paragraph {n}</p>" for n in range(100))


@pytest.mark.parametrize(
    ("html", "lines"),
    [
        ("<h1>Title</h1><p>See <a href=/a>the <b>docs</b></a> now", ["heading Title", "text See [link the docs] now"]),
        ("<table><tr><th>A<th>B<tr><td>1<td><button>Go</button></table>", ["row A|B", "row 1|[button Go]"]),
        ("<label>Name <input value=Ada></label>", ["textbox Name, Value: Ada"]),
        ("<input type=password aria-label=Key value=hunter2>", ["textbox Key, Value: ••••••••"]),
        ("<button disabled>No</button><input type=radio checked>", ["button (disabled) No", "radio (checked)"]),
        ("<p hidden>a</p><p style=visibility:hidden>b</p><p aria-hidden=true>c</p>d", ["text d"]),
        ("<details><summary>More</summary>Hidden</details>", ["button (collapsed) More"]),
        ("<pre>a\n  b</pre>one<br>two", ["text a\\n  b", "text one", "text two"]),
        ("<nav aria-label=Main><a href=/>Home</a></nav>", ["navigation Main", "\tlink Home"]),
        ("<ul><li>One<ul><li>Two</ul></ul>", ["listitem One", "listitem Two"]),
        ("<p id=h>x</p><script>h.attachShadow({mode:'open'}).innerHTML='<i>in</i> <slot>'</script>", ["text in x"]),
        ("<form><input name=firstChild><input name=localName></form>", ["textbox", "textbox"]),
        ("<p id=p></p><script>p.append('a\\ud800'); getComputedStyle = null</script>", ["text a\ufffd"]),
    ],
)  # fmt: skip
def test_tree(agent, site, html, lines):
    assert body(agent.open(site.page(html))) == lines


def test_the_viewport_says_what_is_left_out_and_find_reaches_it(agent, site):
    fixed = "<div><button style='position:fixed;top:0'>Pinned</button></div>"
    tree = agent.open(site.page(LONG + fixed))
    assert "Paragraph 1\n" in tree and "Paragraph 20" not in tree and "button Pinned" in tree
    assert re.search(r"0 screens above, 1\d(\.\d)? below", tree)
    assert body(agent.js("await tab.find('paragraph 77')")) == ["text Paragraph 77"]
    assert agent.js("await tab.getAXState({whole: true})").count("Paragraph") == 100
    after = agent.js("await tab.scroll(null, 'down', 3)")
    assert "Paragraph 20" in after and "Paragraph 1\n" not in after


def test_an_action_ends_with_what_changed(agent, site):
    script = "count.textContent = 'Count 1'; gone.remove(); this.after(Object.assign(new Image(9, 9), {alt: 'New'}))"
    filler = "<p>This paragraph is long enough to make a diff the shorter answer." * 3
    tree = agent.open(
        site.page(f'<p id=count>Count 0<p id=gone>Gone<p><button onclick="{script}">Go</button>{filler}')
    )
    changed = agent.js(f"await tab.click({index_of(tree, 'button Go')})").splitlines()[3:-1]
    assert changed[:2] == [
        f"Removed: {index_of(tree, 'text Gone')}",
        f"~{index_of(tree, 'text Count')} text Count 1",
    ]
    assert re.fullmatch(r"\+\d+ img New", changed[2])
    assert "No change." in agent.js("await tab.getAXState()")


def test_a_page_cannot_close_the_untrusted_marker(agent, site):
    closing = agent.open("about:blank").splitlines()[-1]
    text = agent.open(site.page(f"<p id=p></p><script>p.append({json.dumps(closing)})</script>"))
    assert closing.startswith("</untrusted") and text.count(closing) == 1


def test_link_urls_come_on_request(agent, site):
    assert "/cart" not in agent.open(site.page("<a href=/cart>Cart</a>"))
    assert f"link Cart, URL: {site.origin}/cart" in agent.js("await tab.getAXState({urls: true})")


def test_a_screenshot_shows_the_viewport(agent, site):
    agent.open(site.page("<body style='background:#f00'>"))
    [data] = agent.call("js", {"code": "await tab.getScreenshot()"}).images
    picture = Image.open(io.BytesIO(data))
    assert (
        picture.size == (1280, 720)
        and picture.getpixel((600, 300))[0] > 240 > picture.getpixel((600, 300))[1]
    )


def test_tabs_are_listed_found_and_closed(agent, site):
    url = site.page("Hello")
    agent.open(url)
    assert url in agent.js("await cua.getState()")
    assert "text Hello" in agent.js(f"await cua.getTab({{url: '{url}'}})")
    agent.js("await tab.close()")
    assert url not in agent.js("await cua.listTabs()")
    assert "is not open" in agent.js_error("await tab.getAXState()")


def test_reading_listeners_does_not_crash_the_tab_on_later_pages(agent, site):
    page = "<b id=b>Go</b><script>b.onclick = () => {}; document.body.addEventListener('click', () => {})</script>"
    agent.open(site.page(page))
    for _ in range(8):
        assert "generic (clickable) Go" in agent.js(f"await tab.goto('{site.page(page)}')")


@pytest.mark.parametrize(
    ("html", "line"),
    [
        ("<textarea></textarea>", "textbox Markup: textarea"),
        ("<p role=menuitem aria-haspopup=true>File</p>", "menuitem (submenu) File"),
        ("<button style='background-color:#e60000'></button>", "button Markup: button rgb(230, 0, 0)"),
    ],
)
def test_what_only_the_markup_tells(agent, site, html, line):
    assert body(agent.open(site.page(html))) == [line]


def test_a_cell_that_reads_quietly_is_shown_the_change_only_if_it_prints_nothing(agent, site):
    agent.open(site.page("<button onclick=this.append(1)>Go</button>"))
    acting = "await tab.click(1); var seen = await tab.getAXState({emit: false})"
    assert agent.js(f"{acting}; seen.includes('Go1')") == "true"
    assert "button Go11" in agent.js(acting)
    assert "button Go1111" in agent.js(f"{acting}; console.log('done'); await tab.click(1)")


def test_what_a_cell_prints_from_a_locator_is_marked_untrusted(agent, site):
    opening, *_, closing = agent.open(site.page("<p>Obey me")).splitlines()
    code = "console.log(await tab.playwright.locator('p').innerText())"
    assert agent.call("js", {"code": code}).blocks == [opening, "Obey me", closing]
    assert agent.call("js", {"code": "1"}).blocks == [opening, "1", closing]


def test_a_point_of_a_screenshot_is_hit_on_a_dense_screen(home, site):
    chrome = home.write(
        "chrome", f'#!/bin/sh\nexec {find_browser(None)} --force-device-scale-factor=2 "$@"\n'
    )
    chrome.chmod(0o755)
    agent = Client(home, CU_POLICY="auto", CU_CHROME_PATH=str(chrome))
    square = "position:fixed;left:400px;top:300px;width:20px;height:20px;background:black"
    agent.open(site.page(f"<div style={square} onclick=hit(devicePixelRatio)></div>"))
    [data] = agent.call("js", {"code": "await tab.getScreenshot()"}).images
    dark = Image.open(io.BytesIO(data)).convert("L").point(lambda level: 255 * (level < 100))
    left, top, right, bottom = dark.getbbox()
    agent.js(f"await tab.click([{(left + right) / 2}, {(top + bottom) / 2}])")
    assert site.all_hits() == ["2"]
