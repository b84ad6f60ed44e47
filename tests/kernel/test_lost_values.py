"""Values that JSON would drop or change on their way out of a cell."""

import pytest

from cu_core.errors import BadInput
from cu_core.runtimes.builtin.calls import OPERATIONS
from cu_core.runtimes.builtin.lost_values import refuse_lost

FORM = """<label>Name <input autofocus oninput=hit(value)></label><label>Town <input oninput=hit(value)></label>
<label>Size <select multiple onchange=hit(value)><option>S<option>M</select></label><button onclick=hit(1)>Go</button>"""
REFUSED = {
    "tab.fill({Town: 'Oslo', Name: undefined})": 'tab.fill: values["Name"] is undefined',
    "tab.fill({Name: Number('x')})": 'values["Name"] is NaN',
    "tab.fill({Name: 'a'.trim})": 'values["Name"] is a function',
    "tab.fill({Name: new Date('x')})": 'values["Name"] is an invalid Date',
    "tab.fill({Size: ['S', , 'M']})": 'values["Size"][1] is undefined',
    "tab.fill(new Map([['Name', 'Bo']]))": "values is a Map",
    "tab.fill(Promise.resolve({Name: 'Bo'}))": "values is a Promise that was not awaited",
    "tab.click({role: 'button', name: undefined})": 'at["name"] is undefined',
    "tab.click({name: 'Go', row: undefined})": 'at["row"] is undefined',
    "tab.click('Go', {clickCount: 1 / 0})": "clickCount is Infinity",
    "tab.typeText(undefined, 'Bo')": "index is undefined",
    "tab.typeText(NaN, 'Bo')": "index is NaN",
    "tab.playwright.goto(undefined)": "url required",
    "tab.playwright.getByRole('button').nth(NaN).click()": "is NaN",
    "cua.flows.save('lost', {params: {who: undefined}})": 'params["who"] is undefined',
}


def test_a_value_that_would_be_lost_is_an_error_that_says_where_it_stood(agent, site):
    agent.open(site.page(FORM))
    for call, cause in REFUSED.items():
        said = agent.js(f"await {call}.catch(error => console.log(error.code, error.message))")
        assert "bad_input" in said and cause in said, call
    assert not site.all_hits()


def test_an_option_or_an_optional_argument_may_be_undefined(agent, site):
    agent.open(site.page(FORM))
    agent.js("""await tab.setValue('Name', 'Bo', {submit: undefined}); await tab.getText(undefined)
        await tab.playwright.getByRole('button', {name: undefined}).click({timeout: undefined})""")
    assert site.all_hits() == ["Bo", "1"]


@pytest.mark.parametrize(
    ("name", "path", "where"),
    [("app.fill", [1, "Name"], 'values["Name"]'), ("app.setRange", [2, 0, 1], "rows[0][1]")],
)
def test_an_app_s_fields_and_cells_are_not_skipped(name, path, where):
    with pytest.raises(BadInput) as refusal:
        refuse_lost(OPERATIONS[name], [(path, "undefined")])
    assert f"{name}: {where} is undefined" in str(refusal.value)
