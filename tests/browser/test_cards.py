"""Card numbers and security codes are masked as passwords are, by the same rules in tabs and in apps."""

import re

import pytest

from cu_core.desktop.cua_driver.tree import parse_state
from support.browser_cli import BrowserCli
from support.client import index_of

VISA = "4242 4242 4242 4242"
MASKED = [
    ("Card number", "1234 5678"),
    ("Credit card *", "1234"),
    ("Card #", "1234"),
    ("CVV2", "737"),
    ("Security code (3 digits)", "737"),
    ("Kartenprüfnummer", "737"),
    ("Numéro de carte", "1234"),
    ("カード番号", "1234"),
    ("Number", VISA),
    ("Number", "5555-5555-5555-4444"),
    ("Number", "2223003122003222"),
    ("Number", "3782 822463 10005"),
    ("Number", "36227206271667"),
    ("Number", "6011111111111117"),
    ("Number", "3566002020360505"),
]
SHOWN = [
    ("Order number", "4242424242424242"),
    ("Number", "4242424242424241"),  # The check digit is wrong.
    ("Number", "1234567812345670"),  # It is right, but no issuer begins so.
    ("Number", "356938035643809"),  # A phone's IMEI has the same check digit.
    ("Number", "4915112345674"),
    ("Phone", "+44 20 7946 0958"),
    ("Postcode", "94103"),
    ("Name on card", "Ada Lovelace"),
    ("Card expiry", "12/30"),
    ("Discount code", "2030"),
    ("Search by name or card number", "Ada"),
]


def values(agent, site, fields):
    agent.open(site.page("".join(fields)))
    every = "tab.playwright.locator('input, textarea').all()"
    return agent.js(f"for (const each of await {every}) console.log(await each.inputValue())").split("\n")


def test_a_tab_masks_by_label_and_by_value(agent, site):
    fields = (f"<label>{label} <input value='{value}'></label>" for label, value in MASKED + SHOWN)
    assert values(agent, site, fields) == ["••••••••"] * len(MASKED) + [value for _, value in SHOWN]


def test_a_tab_masks_by_markup(agent, site):
    marks = ["autocomplete='billing cc-number'", "autocomplete=cc-csc", "name=order[cardNumber]", "id=cc_num"]
    marks += ["name=cardcvc type=hidden", "placeholder=CVC type=tel", "aria-labelledby=caption type=number"]
    fields = ["<p id=caption>Card no.</p>", *(f"<input {mark} value=737>" for mark in marks)]
    assert values(agent, site, fields) == ["••••••••"] * len(marks)


def test_an_app_masks_by_the_same_rules():
    fields = [{"role": "AXTextField", "label": label, "value": value} for label, value in MASKED + SHOWN]
    fields.append({"role": "AXCheckBox", "label": "Save card number", "value": 1})
    root = parse_state({"elements": [{**each, "element_index": n} for n, each in enumerate(fields)]})
    shown = [value for _, value in SHOWN]
    assert [node.value for node in root.children] == [*["••••"] * len(MASKED), *shown, "1"]


@pytest.mark.parametrize("label", ["Card number", "Number"])
def test_a_card_is_filled_read_back_and_never_quoted(agent, site, label):
    spaced = "oninput=\"value = value.replace(/ /g, '').replace(/(....)(?=.)/g, '$1 ')\""
    form = f"<input name=a aria-label='{label}' {spaced}><input name=b aria-label='{label}' maxlength=15>"
    field = index_of(agent.open(site.page(f"<form action=/submit method=post>{form}<button>Pay")), "textbox")
    seen = agent.js(f"await tab.setValue({field}, '4242424242424242')")
    error = agent.js_error(f"await tab.setValue({field + 1}, '4242424242424242')")
    seen += agent.js(f"await tab.pressKey({field}, 'BackSpace'); await tab.getAXState({{whole: true}})")
    seen += agent.js(f"await tab.typeText({field}, '2'); await tab.pressKey(null, 'Return')")
    assert (
        "did not keep" in error
        and "Value: ••••••••" in seen
        and "4242" not in (seen + error).replace(site.origin, "")
    )
    assert site.submitted == [{"a": VISA, "b": "424242424242424"}]


def test_html_and_selectors_do_not_give_a_card_away(shared_home, site):
    cli = BrowserCli(shared_home, CU_POLICY="auto")
    cli("new-tab", site.page(f"<input value='{VISA}'><input type=hidden name=cvv value=737>"))
    seen = cli("get-dom") + cli("snapshot")
    assert "4242" not in seen and "737" not in seen
    assert "nothing matches" in cli.error("get-dom", "--selector", "[value^='4']")


NEAR = [
    "<p>{} <input value={}>",
    "<div><span>{}:</span><div><input placeholder=123 value={}></div></div>",
    "<div><label>{}</label><br><b>*</b><input name=f7 value={}></div>",
    "<table><tr><td>{}<td><input value={}></table>",
    "<table><tr><th>Month<th>{}<tr><td><select></select><td><input value={}></table>",
    "<div><p><input value={1}><span>{0}</span></p></div>",
]


@pytest.mark.parametrize("layout", NEAR)
def test_a_field_is_named_by_the_text_near_it(agent, site, layout):
    fields = [layout.format("Security code", 737), "<input value=555>", layout.format("Quantity", 123)]
    assert values(agent, site, (f"<section>{each}</section>" for each in fields)) == [
        "••••••••",
        "555",
        "123",
    ]


def test_an_editable_element_is_masked_as_an_input_is(agent, site, shared_home):
    url = site.page(f"""<h1>Pay</h1><div contenteditable><b>{VISA}</b></div><p>CVC <span contenteditable>737</span>
    <div role=button>With <i contenteditable>{VISA}</i></div><div contenteditable aria-label=Note>Call 555 0100</div>
    <div contenteditable aria-label=Empty onblur=hit(innerText)></div>""")
    seen = agent.open(url)
    assert seen.count("Value: ••••••••") >= 2 and "Call 555 0100" in seen
    seen += agent.js(
        f"await tab.setValue({index_of(seen, 'textbox Empty')}, '{VISA}'); await tab.pressKey(null, 'Tab')"
    )
    assert site.next_hit() == VISA
    for selector in ("body", "b", "span"):
        found = f"tab.playwright.locator('{selector}')"
        seen += agent.js(f"await {found}.innerText() + await {found}.textContent()")
    assert agent.js("await tab.playwright.getByText('737').count()") == "0"
    cli = BrowserCli(shared_home, CU_POLICY="auto")
    cli("new-tab", url)
    seen += cli("get-dom") + cli("text") + cli("snapshot")
    assert not re.search(r"4242 |\b737\b", seen)
