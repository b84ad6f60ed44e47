"""An app's card fields are masked as its password fields are."""

import json
import re

import pytest

from support.desktop import CHROMIUM
from support.office import start_afresh


def test_a_card_is_filled_and_masked(desk, agent):
    values = {"CVC": "737", "Number": "4242 4242 4242 4242", "Postcode": "94103"}
    fields = "".join(f"<input name={name} aria-label={name}>" for name in values)
    pay = "document.title = [...document.querySelectorAll('input')].map(each => each.value).join('|')"
    page = desk.home.write("card.html", f'{fields}<button onclick="{pay}">Pay</button>').as_uri()
    form = desk.open(*CHROMIUM, "--force-renderer-accessibility", page).bind(agent, "button Pay")
    for name, value in values.items():
        agent.js(f"await app.setValue({form.index(f'entry (settable) {name}')}, '{value}')")
    tree = form.tree()
    assert tree.count("Value: ••••") == 2 and "Value: 94103" in tree and "4242 " not in tree
    form.click("button Pay")
    form.wait_for("|".join(values.values()))


NEARBY = """<title>Pay</title><div><span>Security code</span> <b>*</b> <input value=7371></div>
<p>Card number <input value=900011112222> Postcode <input value=94103></p>
<table border=1><tr><th>Field<th>Value<tr><td>CVV<td><input value=8642 placeholder=Digits>
<tr><td>Again<td><input value=9753 aria-label=CVC></table>
<div>Password</div><div><input value=hunter2></div>
<a href=#>Forgot your password?</a> <input value=teapot> <button>Pay</button>"""


def assert_hidden_from_every_read(app, secrets, shown):
    tree = app.tree()
    fields = re.findall(r"(\d+) (?:entry|text) \(settable", tree)
    reads = ["getAXState({whole: true})", "getText()", *(f"getText({{within: {each}}})" for each in fields)]
    seen = tree + "".join(app.agent.js(f"await app.{read}") for read in reads)
    words = re.sub(r"untrusted-\w+|Other windows.*", "", seen)
    assert not [each for each in secrets if each in words], seen
    assert all(each in tree for each in shown) and tree.count("Value: ••••") == len(secrets), tree


@pytest.mark.parametrize("browser", ["chromium", pytest.param("firefox", marks=pytest.mark.heavy)])
def test_a_field_of_a_page_is_masked_by_the_text_before_it(bare_desk, agent, browser):
    start_afresh(bare_desk)
    command = {
        "chromium": (*CHROMIUM, "--force-renderer-accessibility"),
        "firefox": ("firefox-esr", "--profile", bare_desk.home.path / "firefox-profile"),
    }[browser]
    page = bare_desk.home.write("nearby.html", NEARBY).as_uri()
    form = bare_desk.open(*command, page, titled="Pay", GNOME_ACCESSIBILITY="1").bind(agent, "button Pay")
    assert_hidden_from_every_read(
        form, ("7371", "900011112222", "8642", "9753", "hunter2"), ("94103", "teapot")
    )


def test_a_field_of_a_dialog_is_masked_by_the_label_beside_it(desk, agent):
    values = {"Security code": "7371", "Town": "Leeds", "Password": "hunter2"}
    form = desk.open("zenity", "--forms", *(f"--add-entry={name}" for name in values)).bind(agent, "Town")
    assert "7371" not in agent.js(f"await app.fill({json.dumps(values)})").partition("\n")[2]
    assert_hidden_from_every_read(form, ("7371", "hunter2"), ("Leeds",))
    agent.js("await app.click('OK')")
    assert form.answer() == "|".join(values.values())
