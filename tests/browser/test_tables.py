# ruff: noqa: E501 (each page is one string)
"""`getTable` gives records under their own headers, and says what it left out."""

import json

import pytest

HEAD = "<tr><th>ID<th>Title"
JAM, PONY = "<tr><td>1<td>Jam", "<tr><td>2<td>Pony"
ROWS = [{"ID": "1", "Title": "Jam"}, {"ID": "2", "Title": "Pony"}]
PAGER = "<table><tr><th>prev<th>1..2 of 2<th>next</table>"
ICON = "<a href=# title={}><svg width=12 height=12><title>icon</title></svg></a> "


def band(text, tag="th", more=""):
    return f"<tr><{tag} colspan=2 {more}>{text}"


def read(agent, site, html, arguments=""):
    """The rows, and what was said beside them."""
    agent.open(site.page(html))
    said = agent.js(f"var rows = await tab.getTable({arguments})")
    return json.loads(agent.js("JSON.stringify(rows)")), said


@pytest.mark.parametrize(
    "html, groups",
    [
        (f"<table>{HEAD}{band('high')}{JAM}{band('low')}{PONY}", ["high", "low"]),
        (f"<table><thead>{HEAD}<tbody>{band('high', 'td')}{JAM}<tbody>{band('low', 'td')}{PONY}", ["high", "low"]),
        (f"<table>{HEAD}<tr><th>high{JAM}<tr><th colspan=100>low{PONY}", ["high", "low"]),
        (f"<table>{band('high')}{HEAD}{JAM}{band('low')}{HEAD}{PONY}", ["high", "low"]),
        (f"<table>{HEAD}{JAM}{band('low')}{PONY}", ["", "low"]),
        (f"<table>{HEAD}{band('Open', more='style=font-size:30px')}{band('high')}{JAM}{band('low')}{PONY}", ["Open / high", "Open / low"]),
        (f"<div style=height:60px;overflow:auto><table>{HEAD}{band('high')}{JAM}{band('low')}{PONY}", ["high", "low"]),
        (f"<table>{HEAD}</table><table>{band('high')}{JAM}{band('low')}{PONY}", ["high", "low"]),
    ],
)  # fmt: skip
def test_a_group_s_heading_is_a_field_of_its_rows(agent, site, html, groups):
    rows, said = read(agent, site, html)
    assert rows == [{**row, "Group": group} for row, group in zip(ROWS, groups, strict=True)]
    assert "left out" not in said


@pytest.mark.parametrize(
    "html, rows, text",
    [
        (f"{HEAD}{JAM}{PONY}{band(PAGER, 'td')}", ROWS, "prev 1..2 of 2 next"),
        (f"{HEAD}{JAM}{PONY}{band(PAGER)}", ROWS, "prev 1..2 of 2 next"),
        (f"{band(PAGER, 'td')}{HEAD}{JAM}{PONY}", ROWS, "prev 1..2 of 2 next"),
        (f"<thead>{band('Issues')}{HEAD}<tbody>{JAM}{PONY}<tfoot>{HEAD}", ROWS, "Issues"),
        (f"{HEAD}{band('No results', 'td')}", [], "No results"),
        (f"{HEAD}{band('empty')}{band('low')}{PONY}", [{**ROWS[1], "Group": "low"}], "empty"),
    ],
)
def test_a_row_across_the_table_is_no_record_and_is_told(agent, site, html, rows, text):
    found, said = read(agent, site, f"<table>{html}</table>")
    assert found == rows and f'left out: "{text}".' in said


def test_a_row_s_details_stay_with_it(agent, site):
    rows, _ = read(agent, site, f"<table>{HEAD}{JAM}{band('Tray 2', 'td')}{PONY}{band('Pink', 'td')}")
    assert rows == [{**ROWS[0], "Text below": "Tray 2"}, {**ROWS[1], "Text below": "Pink"}]


def test_a_subtotal_is_no_heading(agent, site):
    total = band("Sum 1", more="style=text-align:right")
    rows, _ = read(agent, site, f"<table>{HEAD}{band('high')}{JAM}{total}{band('low')}{PONY}")
    assert [(row["Group"], row["Text below"]) for row in rows] == [("high", "Sum 1"), ("low", "")]


def test_a_group_does_not_replace_a_column_of_that_name(agent, site):
    rows, _ = read(agent, site, f"<table><tr><th>ID<th>Group{band('high')}{JAM}")
    assert rows == [{"ID": "1", "Group": "Jam", "Group (2)": "high"}]


@pytest.mark.parametrize(
    "before",
    [
        "<table><tr><th>prev<th>next</table>",
        f"<table>{HEAD}</table><h2>Closed</h2>",
        f"<table><tr><th>A<th>B<tr><td>a<td>b{band(PAGER, 'td')}</table>",
    ],
)
def test_a_table_is_not_joined_to_another_s_header(agent, site, before):
    assert read(agent, site, f"{before}<table>{HEAD}{JAM}{PONY}</table>", "'Pony'")[0] == ROWS
    first, second = (
        agent.js_error("await tab.getTable()").partition("there are 2 tables")[2].splitlines()[1:3]
    )
    assert "Pony" in second and "Pony" not in agent.js(
        f"JSON.stringify(await tab.getTable({first.split()[0]}))"
    )


def test_a_header_of_another_width_is_not_taken(agent, site):
    rows, _ = read(agent, site, f"{PAGER}<table>{JAM}</table>", "'Jam'")
    assert rows == [{"Column 1": "1", "Column 2": "Jam"}]


@pytest.mark.parametrize("gutter, copy", [("<th>", ""), ("", f"<thead>{HEAD}<tbody>")])
def test_a_header_that_stays_is_joined_to_its_rows(agent, site, gutter, copy):
    rows, _ = read(agent, site, f"<table>{HEAD}{gutter}</table><div><table>{copy}{JAM}{PONY}</table></div>")
    assert [{key: text for key, text in row.items() if text} for row in rows] == ROWS


@pytest.mark.parametrize(
    "header, keys",
    [
        ("<th><input type=checkbox aria-label='Select all'><th><input type=checkbox>", ["Select all", "Column 2"]),
        ("<th><input type=checkbox checked> Paid<th>Name <input value=An>", ["Paid", "Name"]),
        ("<th>A<th>B<tr><td><select><option>All</select><td><input aria-label=Filter>", ["A", "B"]),
        ("<th><select><option>Email</select><th>B", ["Email", "B"]),
        ("<th><a href=#>credit▲</a><th>↓ Price ($)", ["credit", "Price ($)"]),
        ("<th>Traffic ↑<th>Traffic ↓", ["Traffic ↑", "Traffic ↓"]),
    ],
)  # fmt: skip
def test_a_column_s_name_does_not_follow_its_state(agent, site, header, keys):
    assert [*read(agent, site, f"<table><thead><tr>{header}<tbody>{JAM}")[0][0]] == keys


@pytest.mark.parametrize(
    "cell, text",
    [
        (f"<div aria-label=Actions>{ICON.format('Copy')}{ICON.format('Delete')}<i hidden title=No></i></div>", "Copy, Delete"),
        ("5<span style=opacity:0>Copied</span>", "5"),
        ("<a href=# style=opacity:0>Edit</a>", "Edit"),
    ],
)  # fmt: skip
def test_a_cell_gives_what_it_shows(agent, site, cell, text):
    assert read(agent, site, f"<table><tr><th>A<tr><td>{cell}")[0] == [{"A": text}]


@pytest.mark.parametrize(
    "turn, ids, words",
    [
        ("", "1", "changed no row. Check that these 1 rows from 1 page are all"),
        ("cell.textContent = 3 - cell.textContent", "12", "led back to the first rows"),
        ("cell.textContent = 2; disabled = true", "12", ""),
        ("list.insertRow().insertCell().append(2); this.remove()", "12", ""),
    ],
)
def test_a_next_that_leads_nowhere_is_told(agent, site, turn, ids, words):
    html = f"<table id=list><tr><th>N<tr><td id=cell>1</table><button onclick='{turn}'>Next</button>"
    rows, said = read(agent, site, html, "null, {nextPage: 'Next'}")
    assert rows == [{"N": each} for each in ids]
    assert words in said if words else "is enabled" not in said


def test_a_group_goes_on_over_a_page_s_end(agent, site):
    head = "<table><tr><th>ID<th><a href=#>Title▲</a>"
    html = f"{head}{band('high')}{JAM}</table><a href={site.page(head + PONY)}>Next</a>"
    rows, _ = read(agent, site, html, "'Jam', {nextPage: 'Next'}")
    assert rows == [{**row, "Group": "high"} for row in ROWS]
