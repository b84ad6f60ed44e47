import time

import pytest

from support.client import index_of
from support.site import FORM


def test_a_form_is_filled_and_sent_in_one_call(agent, site):
    tree = agent.open(site.page(FORM))
    after = agent.js(
        f"""await tab.setValue({index_of(tree, "textbox Name")}, 'Zoë 한글')
        await tab.typeText({index_of(tree, "textbox Name")}, ' "L"😀')
        await tab.pressKey(null, 'Tab'); await tab.typeText(null, 'p@ss')
        await tab.setValue({index_of(tree, "combobox Colour")}, 'Green')
        await tab.click({index_of(tree, "checkbox")}); await tab.click({index_of(tree, "button Submit")})"""
    )
    assert site.submitted == [{"name": 'Zoë 한글 "L"😀', "password": "p@ss", "colour": "g", "news": "on"}]
    assert "heading Thank you" in after


def test_keys_edit_text(agent, site):
    field = index_of(
        agent.open(site.page("<form action=/submit method=post><input name=q value=old>")), "textbox"
    )
    agent.js(f"await tab.pressKey({field}, 'Control_L + a'); await tab.typeText(null, 'ab')")
    agent.js("for (const key of ['BackSpace', 'shift+c', 'comma', 'Return']) await tab.pressKey(null, key)")
    assert site.submitted == [{"q": "aC,"}]


def test_typing_goes_after_the_text_that_is_there(agent, site):
    tree = agent.open(site.page("<input value=a><textarea>a</textarea><div contenteditable>a</div>"))
    first = index_of(tree, "textbox")
    assert (
        agent.js(f"for (let n = 0; n < 3; n++) await tab.typeText({first} + n, 'b')").count("Value: ab") == 3
    )


def test_clicks_by_point_button_and_count(agent, site):
    report = "hit([event.type, event.x, event.y])"
    agent.open(
        site.page(f'<body style="height:99vh" ondblclick="{report}" oncontextmenu="{report}; return false">')
    )
    agent.js("await tab.click([30, 40], {clickCount: 2}); await tab.click([50, 60], {mouseButton: 'r'})")
    assert site.all_hits() == ["dblclick,30,40", "contextmenu,50,60"]


def test_a_click_scrolls_to_its_target_and_waits_for_its_fetch(agent, site):
    site.page(lambda request: (time.sleep(0.2), request.reply("Loaded late")), "/slow")
    load = "fetch('/slow').then(r => r.text()).then(t => this.append(t))"
    agent.open(site.page(f'<p style=height:3000px></p><button onclick="{load}">Load</button>'))
    button = index_of(agent.js("await tab.find('Load')"), "button")
    assert "Loaded late" in agent.js(f"await tab.click({button})")


@pytest.mark.parametrize(
    ("html", "step", "message"),
    [
        ("<button onclick=hit(1)>Go</button><div id=veil style=position:fixed;inset:0>", "click(1)", 'by <div id="veil">'),
        ("<button disabled onclick=hit(1)>Go</button>", "click(1)", "is disabled"),
        ("<button onclick=hit(1)>Go</button>", "click(99)", "stale or unknown"),
        ("<button onclick=hit(1)>Go</button>", "click([5000, 1])", "outside the screenshot"),
        ("<button onclick=hit(1)>Go</button>", "setValue(1, 'x')", "not a field"),
        ("<input oninput=hit(1)>", "pressKey(1, 'Entr')", "unknown key 'Entr'"),
        ("<input oninput=hit(1)>", "typeText('text')", "text required"),
        ("<input oninput=hit(1) readonly>", "setValue(1, 'x')", "read-only"),
        ("<input maxlength=2>", "setValue(1, 'abc')", 'it now holds "ab"'),
        ("<select onchange=hit(1)><option>A</select>", "setValue(1, 'B')", 'no option "B"'),
        ("<input type=date onchange=hit(1)>", "setValue(1, 'soon')", "does not accept"),
        ("", "goto('file:///')", "file: addresses are refused"),
        ("", "goto('http://')", "not a valid URL"),
    ],
)  # fmt: skip
def test_an_action_that_cannot_be_delivered_fails_and_says_why(agent, site, html, step, message):
    agent.open(site.page(html))
    assert message in agent.js_error(f"await tab.{step}")
    assert not site.all_hits()


def test_a_stale_index_is_never_aimed_again(agent, site):
    url = site.page("<p id=p><button onclick=\"hit(1); p.innerHTML += ''\">Delete</button>")
    first = index_of(agent.open(url), "button")
    second = index_of(agent.js(f"await tab.click({first})"), "button")
    assert "stale" in agent.js_error(f"await tab.click({first})")
    assert index_of(agent.js(f"await tab.goto('{url}')"), "button") > second > first
    assert "stale" in agent.js_error(f"await tab.click({second})")
    assert site.all_hits() == ["1"]


def test_a_dialog_is_reported_and_waits_for_an_answer(agent, site):
    agent.open(site.page("<button onclick=\"hit(confirm('Really?'))\">Go</button>"))
    assert 'confirm dialog blocks the page: "Really?"' in agent.js("await tab.click(1)")
    assert not site.all_hits()
    agent.js("await (await tab.getJsDialog()).dismiss()")
    assert site.next_hit() == "false"
