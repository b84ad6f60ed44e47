"""Names, forms and tables that are easily taken for something else. None may give a wrong effect or wrong data unsaid."""

import json
import re

import pytest

GO = "<button onclick=hit(1)>Go</button>"
LIST = """<div id=box role=combobox aria-label=It aria-controls=pop tabindex=0 onclick='pop.hidden = false'>Inactive</div>
<div id=pop role=listbox hidden onclick='hidden = true'>{}</div>"""
TAGS = """<div><b id=tag>bug</b><input role=combobox aria-label=It aria-controls=pop onclick='pop.hidden = false'
onkeydown='if (event.key == "Backspace" && !value) hit("removed")'></div><div id=pop role=listbox hidden><p
  role=option>docs</div>"""


@pytest.mark.parametrize(
    "html, name",
    [
        (
            f"<div class='r odd'><b>Tea</b> sold out</div><div class='r even'><b>Milk</b>{GO}</div>",
            "Tea > Go",
        ),
        (f"<div class=c><img alt=x><b>Tea</b></div><div class=c><b>Milk</b>{GO}</div>", "Tea > Go"),
        (f"<h3>A</h3><p>Locked</p><h3>B</h3>{GO}", "A > Go"),
        (
            f"<div style='display:grid;grid-template-columns:1fr 1fr'><i>a</i><i>locked</i><i>b</i>{GO}</div>",
            "a > Go",
        ),
        (
            f"<details><summary>A</summary>paid</details><details open><summary>B</summary>{GO}</details>",
            "A > Go",
        ),
        (
            f"<table><tr><td><button aria-haspopup=menu>Cy</button><tr><td>Di<td><ul><li>{GO}</ul></table>",
            "Cy > Go",
        ),
        (f"<ul><li>Parent<ul><li>Child {GO}</ul></ul>", "Parent > Go"),
        (GO.replace("Go", "Seat (12)"), "Seat (14)"),
        (GO.replace("Go", "+ 5"), "- 5"),
        ("<div class=c><b>Basic</b><a href=/buy onclick=hit(1)>Go</a></div>" * 2, "Go"),
    ],
)
def test_a_name_that_nearly_fits_clicks_nothing(agent, site, html, name):
    agent.open(site.page(html))
    assert " fit" in agent.js_error(f"await tab.click('{name}')") and not site.all_hits()


@pytest.mark.parametrize(
    "html, value, error",
    [
        (f"<div><label>It</label><div><code>abc</code> {GO}</div></div>", "x", "nothing fits"),
        (
            "<div><i>It</i> <i>ada (fixed)</i></div><div><input placeholder=Nickname oninput=hit(1)></div>",
            "x",
            "nothing fits",
        ),
        (
            "<fieldset><legend>It</legend><input aria-label=A oninput=hit(1)><input aria-label=B></fieldset>",
            "x",
            "a group",
        ),
        (LIST.format("<p role=option>Active"), "Active", "does not show it"),
        (
            LIST.format("<p role=option>Rome<br>Italy<p role=option>Rome<br>Georgia"),
            "Rome",
            "Rome Italy / Rome Georgia",
        ),
        (TAGS, ["dcos"], "no option"),
    ],
)
def test_a_field_that_cannot_take_the_value_is_an_error_and_nothing_else_is_touched(
    agent, site, html, value, error
):
    agent.open(site.page(html))
    assert error in agent.js_error(f"await tab.fill({{It: {json.dumps(value)}}})") and not site.all_hits()


def test_a_box_that_a_later_one_unticks_is_an_error(agent, site):
    agent.open(
        site.page(
            "<label><input type=checkbox id=a>A</label><label>"
            "<input type=checkbox onclick='a.checked = false'>B</label>"
        )
    )
    assert 'changed "A" to "false"' in agent.js_error("await tab.fill({A: true, B: true})")


def test_a_label_of_digits_is_a_label(agent, site):
    agent.open(site.page("<label>2024 <input oninput=hit(value)></label>"))
    agent.js("await tab.fill({2024: '7'})")
    assert site.all_hits() == ["7"]


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><td>Card number<td contenteditable>5555555555554444</table>",
        "<div><span>Password</span><div contenteditable role=textbox>4444</div></div>",
        "<table><tr><th>CVV<tr><td><input value=737><tr><td><input value=4444></table>",
        "<table><tr><th>Who<th>Password<tr><td>A<td><input><tr><td>B<td><input value=4444></table>",
    ],
)
def test_no_read_shows_a_secret(agent, site, html):
    seen = agent.open(site.page(html)) + agent.js_error(
        "await tab.getText(); console.log(await tab.getTable().catch(String)); await tab.fill({Nope: 1})"
    )
    assert "••••" in seen and not re.search(r"(?<![\w:-])\d*4444", seen)


@pytest.mark.parametrize(
    "rows, data",
    [
        ("<td><input value=3> kg<td><button>-</button><input value=7><button>+</button>", ["3 kg", "7"]),
        (
            "<td><label><input type=checkbox checked> Paid</label><td><input value=a><input value=b>",
            ["[x] Paid", "a b"],
        ),
        ("<td><s>10</s> 8<td>10<sup>2</sup>", ["~~10~~ 8", "10^2"]),
        ("<td><x-a><template shadowrootmode=open>In</template></x-a><th>Fruit", ["In", "Fruit"]),
    ],
)
def test_a_cell_keeps_its_meaning(agent, site, rows, data):
    agent.open(site.page(f"<table><thead><tr><th>A<th>B<tbody><tr>{rows}</table>"))
    assert json.loads(agent.js("JSON.stringify(await tab.getTable())")) == [
        dict(zip("AB", data, strict=True))
    ]


@pytest.mark.parametrize(
    "holder, options",
    [
        ("<button onclick=more()>More</button><div>", "{nextPage: 'More'}"),
        ("<div style=height:99px;overflow:auto onscroll='scrollTop + 100 >= scrollHeight && more()'>", "{}"),
    ],
)
def test_a_table_that_grows_is_read_once_to_its_end(agent, site, holder, options):
    more = "n = 0; more = () => { for (let k = 0; k < 9 && n < 27; k++) rows.insertRow().insertCell().append(n++) }; more()"
    agent.open(site.page(f"{holder}<table id=rows><tr><th>N</table></div><script>{more}</script>"))
    agent.js(f"var found = await tab.getTable(null, {options})")
    assert agent.js("found.map(row => row.N).join()") == ",".join(map(str, range(27)))


@pytest.mark.parametrize(
    "html, text",
    [
        ("<p>19<sup>99</sup> <span style=text-decoration:line-through>$50</span>", "19^99 ~~$50~~"),
        ("<table><tr><td rowspan=2>EU<td>Oslo<tr><td>Rome</table>", "| EU | Oslo |\n| | Rome |"),
        ("<p><span role=switch aria-checked=true>Loud</span>", "[x] Loud"),
    ],
)
def test_markdown_keeps_the_meaning(agent, site, html, text):
    agent.open(site.page(html))
    assert agent.js("await tab.getText()").splitlines()[1:-1] == text.splitlines()
