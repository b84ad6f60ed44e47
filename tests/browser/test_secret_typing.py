"""Text that is meant for a secret field goes nowhere else, however the page moves the focus."""

import json

import pytest

from support.client import index_of

WATCHED = "onkeydown=hit(event.key) onkeyup=hit(event.key) oninput=hit(value) onpaste=hit('paste')"
OTHER = f"<input id=other aria-label=Other {WATCHED}>"
FRAME = f"{OTHER}<script>onmessage = () => other.focus(); onfocus = () => other.focus()</script>"


@pytest.fixture(autouse=True)
def _close_tabs(agent):
    yield
    agent.js("for (const { id } of await cua.listTabs({emit: false})) await (await cua.getTab(id)).close()")


def open_form(agent, site, handlers, rest=OTHER):
    tree = agent.open(site.page(f"<input id=key type=password aria-label=Key {handlers}>{rest}"))
    return index_of(tree, "textbox Key")


def held(agent, expression="key.value"):
    return json.loads(
        agent.js(f"JSON.stringify(await tab.playwright.evaluate('{expression}'))").split("\n")[0]
    )


@pytest.mark.parametrize("event", ["keydown", "keypress", "beforeinput", "input", "keyup"])
def test_typing_stops_when_a_handler_moves_the_focus(agent, site, event):
    field = open_form(agent, site, f"on{event}='if (value.length == 2) other.focus()'")
    error = agent.js_error(f"await tab.typeText({field}, 'hunter2')")
    assert "after 2 of 7 characters" in error and "nter" not in error.replace("entered", "")
    assert held(agent) == "hu" and not site.all_hits()
    agent.js(f"await tab.typeText({field + 1}, 'a')")  # The guard is gone.
    assert site.all_hits() == ["a", "a", "a"]


@pytest.mark.parametrize("call", ["typeText", "setValue", "paste"])
@pytest.mark.parametrize(
    "handler",
    [
        "onfocus='setTimeout(() => other.focus())'",
        "onfocus='queueMicrotask(() => other.focus())'",
        "onbeforeinput=other.focus()",
    ],
)
def test_no_way_of_entering_follows_the_focus(agent, site, call, handler):
    field = open_form(agent, site, handler)
    result = agent.result(agent.begin_js(f"await tab.{call}({field}, 'hunter2')"))
    kept = held(agent)
    assert not site.all_hits() and "hunter2" not in result.text
    assert f"after {len(kept)} of 7" in result.text if result.is_error else kept == "hunter2"


def test_a_paste_handler_cannot_pass_the_text_on(agent, site):
    field = open_form(agent, site, "onpaste=other.focus()")
    assert "after 0 of 7" in agent.js_error(f"await tab.paste({field}, 'hunter2')") and not site.all_hits()


@pytest.mark.parametrize("where", ["field", "same site", "other site"])
def test_a_focus_that_flickers_lets_no_key_through(agent, site, other_site, where):
    """The focus is often back by the time of a check, so only the listeners can stop these keys."""
    frame = (other_site if where == "other site" else site).page(FRAME)
    rest, away = (OTHER, "other") if where == "field" else (f"<iframe src={frame}></iframe>", "frames[0]")
    flicker = f"window.timer ??= setInterval(() => (document.activeElement == key ? {away} : key).focus(), 4)"
    for _ in range(3):
        field = open_form(agent, site, f"oninput='{flicker}'", rest)
        error = agent.js_error(f"await tab.typeText({field}, 'x'.repeat(400))")
        assert f"after {len(held(agent))} of 400" in error
        agent.js("await tab.close()")
    assert not site.all_hits() and not other_site.all_hits()


@pytest.mark.parametrize("event", ["keydown", "beforeinput", "input"])
@pytest.mark.parametrize("is_other", [False, True])
def test_typing_does_not_go_on_in_a_frame(agent, site, other_site, event, is_other):
    inner = other_site if is_other else site
    handler = f"on{event}='if (value.length == 2) frames[0].focus()'"
    field = open_form(agent, site, handler, f"<iframe src={inner.page(FRAME)}></iframe>")
    error = agent.js_error(f"await tab.typeText({field}, 'hunter2')")
    assert f"after {len(held(agent))} of 7" in error and not inner.all_hits()
    other = index_of(agent.js("await tab.getAXState({whole: true})"), "textbox Other")
    agent.js(f"await tab.setValue({other}, 'a')")
    assert "a" in inner.all_hits()


def test_typing_does_not_leave_a_frame(agent, site, other_site):
    frame = other_site.page("<input type=password aria-label=Key oninput='parent.postMessage(0, `*`)'>")
    field = index_of(agent.open(site.page(f"<iframe src={frame}></iframe>{FRAME}")), "textbox Key")
    assert "of 400" in agent.js_error(f"await tab.typeText({field}, 'x'.repeat(400))") and not site.all_hits()


def test_another_password_field_and_a_card_count_too(agent, site):
    field = open_form(agent, site, "oninput=other.focus()", OTHER.replace("<input", "<input type=password"))
    assert "after 1 of 7" in agent.js_error(f"await tab.typeText({field}, 'hunter2')")
    field = index_of(
        agent.open(site.page(f"<input aria-label=Number oninput=other.focus()>{OTHER}")), "textbox"
    )
    assert "after 1 of 16" in agent.js_error(f"await tab.typeText({field}, '4242424242424242')")
    assert not site.all_hits()


@pytest.mark.parametrize(
    "box",
    [
        "maxlength=1 oninput=nextElementSibling.focus()",
        "maxlength=1 onkeyup=nextElementSibling.focus()",
        "style=width:2em oninput=nextElementSibling.focus()",
        "maxlength=1 onkeydown='value = event.key; nextElementSibling.focus(); return false'",
    ],
)
def test_a_row_of_boxes_advances_by_itself(agent, site, box):
    boxes = "".join(f"<input type=password name={name} {box}>" for name in "abcd")
    page = site.page(f"<form action=/submit method=post>{boxes}<button>Go</button></form>")
    field = index_of(agent.open(page), "textbox")
    agent.js(f"await tab.typeText({field}, '1234'); await tab.pressKey(null, 'Return')")
    assert site.submitted == [dict(zip("abcd", "1234", strict=True))]


def test_what_keeps_the_text_in_its_field_still_works(agent, site):
    redraw = "const made = cloneNode(); replaceWith(made); made.focus(); made.setSelectionRange(9, 9)"
    form = f"<form action=/submit method=post><input type=password name=key oninput='{redraw}'></form>"
    field = index_of(agent.open(site.page(form)), "textbox")
    agent.js(f"await tab.typeText({field}, 'pä😀s\\n')")
    assert site.submitted == [{"key": "pä😀s"}]


def test_the_guard_goes_after_a_dialog_and_after_a_cancelled_call(agent, site):
    field = open_form(agent, site, "oninput='if (value == `a`) alert(1); if (value == `axx`) hit(`begun`)'")
    assert "dialog" in agent.js_error(f"await tab.typeText({field}, 'ab')")
    agent.js(f"await (await tab.getJsDialog()).dismiss(); await tab.setValue({field + 1}, 'one')")
    while site.next_hit() != "one":
        pass
    tab = agent.js("tab.id")
    call = agent.begin_js(f"await tab.typeText({field}, 'x'.repeat(500))")
    while site.next_hit() != "begun":
        pass
    agent.cancel(call)
    agent.js(f"await (await cua.getTab('{tab}')).setValue({field + 1}, 'two')")
    assert "two" in site.all_hits()


def test_a_password_that_enter_leads_on_to_is_guarded_too(agent, site):
    name = "<input aria-label=Name onkeydown=\"if (event.key == 'Enter') document.getElementById('key').focus()\">"
    field = open_form(agent, site, "oninput='if (value.length == 2) other.focus()'", OTHER + name)
    assert "after 2 of 7 characters" in agent.js_error(f"await tab.typeText({field + 2}, 'ada\\nhunter2')")
    assert held(agent) == "hu" and not site.all_hits()
