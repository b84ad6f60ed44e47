# ruff: noqa: E501 (each page is one string)
"""A value is set when the app has it."""

import json

import pytest

from cu_core.ui.formatting import holds_what_was_typed, means_the_same
from support.client import index_of


@pytest.mark.parametrize(
    "given, held",
    [
        ("12500", "12,500"), ("12500", "$12,500.00"), ("12500", "12.500 €"), ("12.5", "12,50"), ("-250", "(250)"),
        ("-250", "\u2212$250"), ("1234567", "12,34,567"), ("5", "05"), ("42", "INV-42"), ("12", "12 kg"), ("1,250.50", "1250.5"),
        ("ab1 2cd", "AB1 2CD"), ("5551234567", "(555) 123-4567"), ("555-123-4567", "+1 555 123 4567"), ("example.com", "https://example.com"),
        ("ada", "@ada"), ("2030-01-31", "31 Jan 2030"), ("2030-01-31", "01/31/2030"), ("1/2/2030", "01/02/2030"), ("01312030", "01/31/2030"),
        ("1230", "12 / 30"), ("12/30", "12 / 30"), ("4242424242424242", "4242 4242 4242 4242"), ("", "(___) ___"), ("", "$0.00"),
        ("it's", "It\u2019s"), ("de89370400440532013000", "DE89 3704 0044 0532 0130 00"), ("0930", "09:30"), ("12345678909", "123.456.789-09"),
    ],
)  # fmt: skip
def test_formatting_keeps_the_meaning(given, held):
    assert means_the_same(given, held)


@pytest.mark.parametrize(
    "given, held",
    [
        ("-250", "250"), ("250", "-250"), ("12.5", "125"), ("12500", "125.00"), ("250", "1250"), ("250", ""), ("01234", "1234"),
        ("1/2", "12"), ("5-10", "510"), ("a@b.com", "abcom"), ("No", "North"), ("new", "oldnew"), ("new", "old new"), ("Lovelace", "Love"),
        ("2030-01-31", "2030-01-30"), ("", "Ada"), ("12 kg", "12 lb"), ("481902", "492"), ("1.5", "1"), ("1,5", "15"), ("O'Brien", "OBrien"),
        ("A12", "12"), ("A12", "B12"), ("+44 20 7946 0000", "20 7946 0000"), ("café", "caf"), ("-", ""), ("C++", "C"),
    ],
)  # fmt: skip
def test_a_loss_changes_the_meaning(given, held):
    assert not means_the_same(given, held)
    assert not holds_what_was_typed(given, held, is_rich=False) or given in held or (given, held) in LOOSE


LOOSE = [("12500", "125.00"), ("1/2", "12"), ("5-10", "510")]  # Keys that a mask took as it takes a person's.
MINUS = "oninput=\"value = value.replace(/\\D/g, '')\""


def entered(agent, site, html, value, call="setValue", control="textbox"):
    tree = agent.open(site.page(html))
    return agent.result(agent.begin_js(f"await tab.{call}({index_of(tree, control)}, {json.dumps(value)})"))


@pytest.fixture(autouse=True)
def _close_tabs(request):
    yield
    if "agent" in request.fixturenames:
        request.getfixturevalue("agent").js("await tab.close()")


@pytest.mark.parametrize("call", ["setValue", "typeText", "paste"])
@pytest.mark.parametrize(
    "field, now",
    [
        (MINUS, '"250"'),
        ("oninput=\"setTimeout(() => value = value.replace('-', ''), 150)\"", '"250"'),
        (
            "oninput=\"clearTimeout(window.t); t = setTimeout(() => outerHTML = '<input aria-label=Sum>', 800)\"",
            '""',
        ),
    ],
)
def test_lost_meaning_is_an_error(agent, site, call, field, now):
    result = entered(agent, site, f"<input aria-label=Sum {field}>", "-250", call)
    assert result.is_error and f"it now holds {now}" in result.text


@pytest.mark.parametrize("event", ["oninput", "onchange", "onblur"])
def test_formatting_is_success_and_is_told(agent, site, event):
    result = entered(agent, site, f"<input {event}=\"value = Number(value).toLocaleString('en')\">", "12500")
    assert not result.is_error and 'holds "12,500"' in result.text


def test_a_value_that_is_refused_on_leaving_is_an_error(agent, site):
    assert (
        'it now holds "10"' in entered(agent, site, "<input onblur='value = Math.min(10, value)'>", 99).text
    )


@pytest.mark.parametrize("event", ["onchange", "onblur", "onkeyup", "oninput"])
def test_the_app_has_the_value_once_and_the_field_keeps_the_focus(agent, site, event):
    assert not entered(
        agent,
        site,
        f"<input {event}='hit(value); onblur = onkeyup = null' onkeydown='event.key == `Enter` && hit(`enter`)'><button>Go</button>",
        "Ada",
    ).is_error
    assert site.all_hits() == ["Ada"]
    agent.js("await tab.pressKey(null, 'Return'); await tab.click(2)")
    assert site.all_hits() == ["Ada", "enter"]


def test_suggestions_and_an_editor_that_the_page_opened_are_not_closed(agent, site):
    search = "<input onchange=hit(value) oninput='menu.hidden = false' onblur='menu.hidden = true'><p id=menu hidden style=margin:0>Grace Hopper<br>Grace Kelly</p><button style=float:right>Go</button>"
    assert "Grace Hopper" in entered(agent, site, search, "gra").text
    agent.js("await tab.playwright.getByText('Go').click()")
    assert site.all_hits() == ["gra"]
    rename = "<button onclick='name_.hidden = false; name_.focus()'>Rename</button><input id=name_ hidden onblur='hidden = true' onkeydown='event.key == `Enter` && hit(value)'>"
    agent.open(site.page(rename))
    agent.js(
        "await tab.click(1); await tab.playwright.locator('input').fill('New'); await tab.pressKey(null, 'Return')"
    )
    assert site.all_hits() == ["gra", "New"]


@pytest.mark.parametrize(
    "field",
    [
        "value=old onfocus='setTimeout(() => setSelectionRange(9, 9))'",
        "onbeforeinput='return event.data?.length < 2'",
        "oninput='const copy = cloneNode(); replaceWith(copy); copy.focus()'",
    ],
)
def test_a_field_that_resists_still_gets_its_value(agent, site, field):
    assert not entered(agent, site, f"<input name=n {field}>", "Ada").is_error
    assert agent.js("await tab.playwright.locator('input').inputValue()") == "Ada"


def test_a_field_for_tags_may_empty_itself(agent, site):
    html = "<div><input onblur=\"value && before(Object.assign(document.createElement('b'), {textContent: value})); value = ''\"></div>"
    assert not entered(agent, site, html, "urgent").is_error


@pytest.mark.parametrize("call", ["setValue", "typeText"])
@pytest.mark.parametrize(
    "box",
    [
        "maxlength=1 oninput='setTimeout(() => nextElementSibling?.focus(), 30)'",
        "maxlength=1 oninput='setTimeout(() => nextElementSibling?.focus(), 200)'",
        "maxlength=1 onkeyup='requestAnimationFrame(() => nextElementSibling?.focus())'",
        "oninput='value = value.at(-1); setTimeout(() => nextElementSibling?.focus(), 120)'",
        "maxlength=1",
    ],
)
def test_a_code_of_six_boxes_arrives_whole(agent, site, call, box):
    boxes = f"<input style=width:1.5em {box}>" * 6
    html = f'<form id=code>{boxes}</form><button onclick="hit([...code].map(each => each.value).join())">Go</button>'
    result = entered(agent, site, html, "481902", call)
    agent.js("await tab.playwright.getByText('Go').click()")
    assert not result.is_error and site.all_hits() == ["4,8,1,9,0,2"], result.text


def test_typing_keeps_pace_with_a_field_that_is_drawn_late(agent, site):
    late = "<input oninput='const next = value; value = window.kept ?? ``; setTimeout(() => value = kept = next, 30)'>"
    assert not entered(agent, site, late, "Lovelace", "typeText").is_error
    assert agent.js("await tab.getValue(1)") == "Lovelace"


def aria_slider(step, keys="ArrowRight: 1, ArrowLeft: -1, PageUp: 10, PageDown: -10"):
    move = f"ariaValueNow = Math.max(0, +ariaValueNow + {step} * ({{{keys}}}[event.key] ?? 0))"
    return f"<div role=slider tabindex=0 aria-valuemin=0 aria-valuemax=1000 aria-valuenow=5 onkeydown='{move}' onkeyup='saved = ariaValueNow'>o</div>"


@pytest.mark.parametrize(
    "html, value, error",
    [
        ("<input type=range min=1 max=30 value=5 onkeyup='saved = value'>", 10, None),
        ("<input type=range min=1 max=30 value=5 onchange='saved = value'>", 1, None),
        ("<input type=range dir=rtl max=30 value=5 onchange='saved = value'>", 30, None),
        ("<input type=range step=any value=5 onkeyup='saved = value'>", 2.25, None),
        ("<input type=range value=5 onkeyup='value = 5'>", 10, "still at 5"),
        (aria_slider(1), 347, None),
        (aria_slider(1, "ArrowUp: 1, ArrowDown: -1"), 2, None),
        (aria_slider(5), 12, "It is now at 5"),
        (aria_slider(0), 12, "still at 5"),
        (aria_slider(1), 1001, "takes 0 to 1000"),
    ],
)
def test_a_slider_s_app_gets_the_value(agent, site, html, value, error):
    result = entered(
        agent,
        site,
        f"{html}<button onclick=hit(saved)>Save</button><script>saved = 5</script>",
        value,
        control="slider",
    )
    agent.js("await tab.playwright.getByText('Save').click()")
    assert error in result.text if error else not result.is_error, result.text
    assert site.all_hits() == [str(5 if error else value)]


OPTIONS = "".join(
    f"<div role=option onmousedown='kept.value = kind.value = kind.textContent = textContent; menu.hidden = true'>{each}</div>"
    for each in ("Houseboat", "House")
)
LIST = f"<div id=menu role=listbox hidden>{OPTIONS}</div><input type=hidden id=kept value=Car><button onclick=hit(kept.value)>Save</button>"
TYPED = "<input id=kind role=combobox aria-controls=menu value=Car oninput='setTimeout(() => menu.hidden = false, 200)' onblur='value = kept.value'>"


@pytest.mark.parametrize("value, saved", [("House", "House"), ("house", "House"), ("Hou", "Car")])
@pytest.mark.parametrize(
    "field",
    [
        TYPED,
        "<input id=kind role=combobox readonly value=Car onclick='menu.hidden = false'>",
        "<div id=kind role=combobox tabindex=0 aria-controls=menu onclick='menu.hidden = false'>Car</div>",
    ],
)
def test_a_combo_box_s_option_is_picked(agent, site, field, value, saved):
    result = entered(agent, site, field + LIST, value, control="combobox")
    agent.js("await tab.playwright.getByText('Save').click()")
    assert site.all_hits() == [saved] and result.is_error == (saved == "Car"), result.text
    assert not result.is_error or "Houseboat / House" in result.text


def test_fill_only_types_in_a_combo_box(agent, site):
    agent.open(site.page(TYPED + LIST))
    agent.js(
        "const p = tab.playwright; await p.getByRole('combobox').fill('House'); await p.getByRole('option', {name: 'Houseboat'}).click(); await p.getByText('Save').click()"
    )
    assert site.all_hits() == ["Houseboat"]


def test_a_choice_that_the_page_undoes_later_is_an_error(agent, site):
    html = "<select onchange='setTimeout(() => outerHTML += ``, 100)'><option>Red<option>Green</select>"
    assert 'it now holds "Red"' in entered(agent, site, html, "Green", control="combobox").text
