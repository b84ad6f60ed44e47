"""`fill` and `setValue` on widgets that a page draws for itself. tests/tasks has them from real libraries."""

import json
from datetime import date

import pytest

from cu_core.browser.operations.dates import shows_date, written_like

SAVE = "<button type=button onclick='hit(JSON.stringify([...new FormData(form)]))'>Save</button></form>"
VIRTUAL = """<label>City</label><div id=box style=cursor:pointer onclick='pop.hidden = false;
  draw()'>None</div><input type=hidden name=city id=city>
<div id=pop hidden style='position:absolute;height:100px;width:99px;overflow:auto;background:#fff'
  onscroll=draw()><div id=rows style=height:4000px></div></div>
<script>draw = () => rows.innerHTML = [0, 1, 2, 3, 4, 5].map(n => n + Math.floor(pop.scrollTop / 20)).filter(n =>
  n < 200).map(n =>
  `<div style='position:absolute;top:${n * 20}px' onclick='city.value = box.textContent = textContent;
  pop.hidden = true'>City ${n}</div>`).join('')</script>"""
SEVERAL = """<div id=box role=combobox aria-label=Tags aria-controls=pop aria-expanded=false tabindex=0
  onclick='pop.hidden = false; ariaExpanded = true' onblur='pop.hidden = true;
  ariaExpanded = false'>red</div><input type=hidden name=tags id=tags>
<div id=pop role=listbox aria-multiselectable=true hidden onmousedown='event.preventDefault(); const o = event.target;
  o.ariaSelected = o.ariaSelected != "true";
  tags.value = box.textContent = [...this.querySelectorAll("[aria-selected=true]")].map(each => each.textContent).join()'>
<div role=option aria-selected=true>red</div><div role=option>green</div><div role=option>blue</div></div>"""
CALENDAR = """<label>Due <input name=due id=due readonly onclick='pop.hidden = false'></label>
<div id=pop hidden style=position:absolute;background:#fff><p><i title='Previous year' onclick=turn(-12)>«</i><i
  title='Previous month' onclick=turn(-1)>‹</i>
<b id=caption></b><i class=next onclick=turn(1)>›</i><div id=days></div></div>
<script>const at = new Date(2030, 0, 1); turn = months => { at.setMonth(at.getMonth() + months);
  caption.textContent = at.toLocaleDateString('en', {month: 'long', year: 'numeric'});
  days.innerHTML = [30, 31].map(n => `<u>${n}</u> `).join('') + Array.from({length: new Date(at.getFullYear(),
  at.getMonth() + 1, 0).getDate()}, (_, n) =>
    `<u onclick='due.value = "${n + 1}.${at.getMonth() + 1}.${at.getFullYear()}";
  pop.hidden = true'>${n + 1}</u> `).join('') }; turn(0)</script>"""
PARTS = """<fieldset><legend>Born</legend><input name=day aria-label=Day><select
  name=month aria-label=Month><option value=1>January<option value=3>March</select>
<input name=year aria-label=Year></fieldset>"""
SWITCH = """<div role=switch aria-checked=false aria-label=Loud
  onclick='ariaChecked = loud.value = ariaChecked != "true"'>o</div><input type=hidden name=loud id=loud>"""


@pytest.mark.parametrize(
    "html, values, saved",
    [
        (
            "<p>Name: <input name=a><p><label>Email address * <input name=b></label>",
            {"Name": "Ada", "Email": "a@b.c"},
            [["a", "Ada"], ["b", "a@b.c"]],
        ),
        (
            "<table><tr><td>Age<td><input name=a type=number><tr><td>Size<td><select name=b>"
            "<option>S<option>M</select></table>",
            {"Size": "M", "Age": 7},
            [["a", "7"], ["b", "M"]],
        ),
        (
            "<label><input type=checkbox name=a checked>Old</label><input type=checkbox name=b> Gift",
            {"Old": False, "Gift": True},
            [["b", "on"]],
        ),
        (
            "<fieldset><legend>Plan</legend><label><input type=radio name=a value=1 checked>Free</label><label>"
            "<input type=radio name=a value=2>Pro</label></fieldset>",
            {"Plan": "Pro"},
            [["a", "2"]],
        ),
        (
            "<div><p>Days</p><label><input type=checkbox name=a checked>Mon</label><label>"
            "<input type=checkbox name=b>Tue</label></div>",
            {"Days": ["Tue"]},
            [["b", "on"]],
        ),
        (
            """<label for=on>Loud</label><div onclick='on.checked = !on.checked;
  return false' style=height:20px><input id=on name=on
            type=checkbox style=width:0;height:0;opacity:0 onclick=event.stopPropagation();return&#32;false><i
            style=display:inline-block;width:40px;height:20px></i></div>""",
            {"Loud": True},
            [["on", "on"]],
        ),
        (
            """<div><input type=date name=a aria-label=Day onfocus=tips.remove()><ul id=tips role=listbox><li
  role=option>Ann</ul></div>
            <div><input aria-label=Other></div>""",
            {"Day": "2030-02-01"},
            [["a", "2030-02-01"]],
        ),
        (
            """<div role=combobox aria-controls=pop><label aria-hidden=true for=typed>Host</label><p><input
  id=typed oninput='pop.hidden = false'
            onblur='value = host.value'></div><input type=hidden name=host id=host><div id=pop
  role=listbox hidden><p role=option
            onmousedown='typed.value = host.value = textContent; pop.hidden = true'>Tara</div>""",
            {"Host": "Tara"},
            [["host", "Tara"]],
        ),
        (
            """<x-group><template shadowrootmode=open><div role=radiogroup aria-label=Way><slot></slot></div></template>
            <label><input type=radio name=a value=1>Air</label><label><input type=radio name=a value=2>Sea</label></x-group>
            <x-select><template shadowrootmode=open><input role=combobox readonly aria-label=Item aria-controls=list
            onclick='nextSibling.hidden = false'><div id=list role=listbox hidden onclick='previousSibling.value =
            item.value = event.target.textContent; hidden = true'><slot></slot></div></template><p
  role=option>Desk</p></x-select>
            <input type=hidden name=item id=item>""",
            {"Way": "Sea", "Item": "Desk"},
            [["a", "2"], ["item", "Desk"]],
        ),
        (SWITCH, {"Loud": True}, [["loud", "true"]]),
        (VIRTUAL, {"City": "City 77"}, [["city", "City 77"]]),
        (SEVERAL, {"Tags": ["blue", "green"]}, [["tags", "green,blue"]]),
        (CALENDAR, {"Due": "2027-11-30"}, [["due", "30.11.2027"]]),
        (CALENDAR, {"Due": "2030-03-01"}, [["due", "1.3.2030"]]),
        (PARTS, {"Born": "1990-03-07"}, [["day", "7"], ["month", "3"], ["year", "1990"]]),
        (
            "<input name=a aria-label=Due placeholder=DD/MM/YYYY>",
            {"Due": "2030-02-01"},
            [["a", "01/02/2030"]],
        ),
        ("<input name=a aria-label=Note>", {"Note": "2030-02-01"}, [["a", "2030-02-01"]]),
        ("<input name=a aria-label=Note>", {"1": "by index"}, [["a", "by index"]]),
    ],
)
def test_a_form_is_set_by_its_labels(agent, site, html, values, saved):
    agent.open(site.page(f"<form>{html}<p style=margin-top:200px>{SAVE}"))
    agent.js(f"await tab.fill({json.dumps(values)}); await tab.click('Save'); await tab.close()")
    assert json.loads(site.next_hit()) == saved


@pytest.mark.parametrize(
    "html, value, error",
    [
        ("<input type=checkbox aria-label=It onclick='return false'>", True, "is still off"),
        ("<input type=checkbox aria-label=It>", "blue", "true or false"),
        ("<input aria-label=It>", ["a", "b"], "one value"),
        (SEVERAL.replace("Tags", "It"), ["pink"], "red / green / blue"),
        (CALENDAR.replace("Due", "It").replace("${n + 1}.", "1."), "2030-02-09", "did not keep the date"),
        ("<input aria-label=Its>", "a", "textbox Its"),
    ],
)
def test_a_value_that_was_not_set_is_an_error_that_says_how_far_the_form_got(agent, site, html, value, error):
    agent.open(site.page(f"<input aria-label=First>{html}"))
    text = agent.js_error(f"await tab.fill({{First: 'one', It: {json.dumps(value)}}})")
    assert error in text and '"It", with 1 of 2' in text and "Value: one" in text


def test_a_field_that_a_later_one_empties_is_an_error(agent, site):
    agent.open(
        site.page("<input id=city aria-label=City><input aria-label=Country oninput='city.value = ``'>")
    )
    assert 'changed "City" to ""' in agent.js_error("await tab.fill({City: 'Oslo', Country: 'Norway'})")


@pytest.mark.parametrize(
    "pattern, text",
    [
        ("MM/DD/YYYY", "02/01/2030"),
        ("d.m.yy", "1.2.30"),
        ("TT.MM.JJJJ", "01.02.2030"),
        ("Pick a day", "2030-02-01"),
    ],
)
def test_a_date_is_written_as_the_placeholder_says(pattern, text):
    assert written_like(date(2030, 2, 1), pattern) == text


def test_a_shown_date_must_have_each_part():
    day, names = date(2030, 2, 2), ["february", "feb"]
    assert all(shows_date(text, day, names) for text in ("2/2/30", "Feb 2nd, 2030"))
    assert not any(shows_date(text, day, names) for text in ("2/3/2030", "Mar 2, 2030", ""))
