"""Writer, Calc and a PDF viewer: whole documents, ranges, drop-downs and lists. Each app is launched once, from cold."""

import json
import re

import pytest

from support.client import Client
from support.office import clause, start_afresh, write_document, write_pdf

LONG = {"timeout_ms": 85_000}
pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def asker(shared_desk):
    start_afresh(shared_desk)
    client = Client(shared_desk.home, elicits=True, CU_PROMPTS="harness")
    client.answer = "session"
    yield client
    client.close()
    start_afresh(shared_desk)


def value(agent, code):
    seen = agent.js(f"nodeRepl.write('=' + JSON.stringify({code}))", **LONG)
    return json.loads(re.search("(?m)^=(.*)", seen)[1])


@pytest.fixture(scope="module")
def calc(shared_desk, asker):
    shared_desk.home.write("-sales $(x).csv", "Region,Units\nNorth,3\nSouth,7\nEast,1\n")
    seen = asker.js(
        'var calc = await cua.getApp("calc", {file: "~/-sales $(x).csv"}); await calc.click("OK")', **LONG
    )
    asker.js('await calc.waitFor("North")', **LONG)
    return seen


@pytest.fixture(scope="module")
def writer(shared_desk, asker, calc):
    clauses = list(map(clause, range(1, 301)))
    table = [["Item", "Cost"], ["Ink", "120"]]
    write_document(
        shared_desk.home, "terms.fodt", clauses[0], table, *clauses[1:], [["Last", "row"]], "The end"
    )
    seen = asker.js('var doc = await cua.getApp("Writer", {file: "~/terms.fodt"})', **LONG)
    return seen, "\n".join([clauses[0], "Item\tCost", "Ink\t120", *clauses[1:], "Last\trow", "The end"])


def test_a_cold_start_asks_about_the_app_alone_and_follows_its_question_to_the_sheet(asker, calc):
    assert "Text Import" in calc and "Character set:, Value: Unicode (UTF-8)" in calc
    assert [re.search(r"\((.*?)\)", each["message"])[1] for each in asker.asked][:1] == ["libreoffice-calc"]
    assert not any(re.search("oosplash|startcenter", each["message"]) for each in asker.asked)
    assert value(asker, 'await calc.getRange("A1:B2", {emit: false})') == [
        ["Region", "Units"],
        ["North", "3"],
    ]


def test_a_range_holds_exactly_what_it_was_given(asker, calc):
    rows = [["No", "north", "007"], ['teh -- "x"', -1.25, "=SUM(B2:B4)"], ["+49", None, '=IF(B2>1;"a:b";2)']]
    shown = value(asker, f'await calc.setRange("A400", {json.dumps(rows)})')
    assert shown == [["No", "north", "007"], ['teh -- "x"', "-1.25", "11"], ["+49", "", "a:b"]]
    formulas = value(asker, 'await calc.getRange("C400:C402", {formulas: true, emit: false})')
    assert formulas == [["007"], ["=SUM(B2:B4)"], ['=IF(B2>1,"a:b",2)']]
    asker.js('await calc.click("A400:C402"); await calc.setRange("A400", [[""]])', **LONG)
    assert value(asker, 'await calc.getRange("A400:B400", {emit: false})') == [["", "north"]]


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ('getRange("Sheet2.A1")', "click its tab"),
        ('getRange("A1:Z9999")', "20000 cells"),
        ('getRange("A9999999")', "the sheet ends at"),
        ('setRange("A1:B1", [[1, 2, 3]])', "do not fit"),
        ('setRange("A1", [["a\\tb"]])', "cannot hold a tab"),
        ('setRange("A1", [1])', "bad rows"),
    ],
)
def test_a_bad_range_is_refused(asker, calc, code, says):
    assert says in asker.js_error(f"await calc.{code}", **LONG)


def test_typing_turns_down_the_sheets_completions(asker, calc):
    asker.js(
        """await calc.click("A5"); await calc.typeText("No\\t3\\n")
        await calc.typeText("S"); await calc.typeText("o"); await calc.pressKey("Return")""",
        **LONG,
    )
    assert value(asker, 'await calc.getRange("A5:B6", {emit: false})') == [["No", "3"], ["So", ""]]


def test_a_dialog_comes_with_its_action_and_closing_it_reprints_nothing(asker, calc):
    asker.js('await calc.click("A1:B4"); await calc.getAXState()', **LONG)
    assert "combo box Column, Value: Region" in asker.js('await calc.click("Data > Sort")', **LONG)
    assert "'Region', 'Units'" in asker.js_error('await calc.setValue("Sort Key 1", "Price")', **LONG)
    assert "Value: Units" in asker.js('await calc.setValue("Sort Key 1", "units")', **LONG)
    closed = asker.js("await calc.close()", **LONG)
    assert 'Window: "' in closed and "menu bar" not in closed and len(closed) < 600


def test_a_list_shows_its_rows_and_a_greyed_one_does_not(asker, calc):
    seen = asker.js(
        'await calc.click("A1:B4"); await calc.click("Insert > Chart"); await calc.waitFor("Pie")', **LONG
    )
    # Asking for the name of the chart that this deletes would crash Calc.
    assert "A2, Value: North" in asker.js('await calc.click("Cancel"); await calc.find("North")', **LONG)
    assert re.search(r"row \(selected\).*Column", seen) and "Pie" in seen
    assert "table (disabled)" in seen and "Cylinder" not in seen


def test_a_document_is_read_whole_in_parts(asker, writer):
    seen, text = writer
    assert "A2, Value: Ink" in seen and "goes on out of sight" in seen and "Clause 280" not in seen
    assert value(asker, "await doc.getText({emit: false})").startswith(text + "\n[Headers")
    parts, start = [], "0"
    while start:
        part = value(asker, f"await doc.getText({{start: {start}, length: 8000, emit: false}})")
        parts.append(part.partition("\n[")[0])
        start = "".join(re.findall(r"Go on with \{start: (\d+)", part))
    assert len(parts) == 3 and "\n".join(parts) == text
    assert "Go on with {start: " in asker.js("await doc.getText()", **LONG)


def test_a_far_paragraph_is_found_and_edited(asker, writer):
    index = re.search(r"(\d+) paragraph.*Clause 280\.", asker.js('await doc.find("Clause 280.")', **LONG))[1]
    asker.js(f'await doc.selectText({index}, "lot 1960"); await doc.typeText("lot 5")', **LONG)
    assert "Clause 280. The supplier delivers lot 5 within" in value(
        asker, "await doc.getText({emit: false})"
    )


def test_a_menu_item_that_the_app_enables_late_can_be_chosen(asker, writer):
    assert 'ialog: "Find and Replace"' in asker.js('await doc.click("Edit > Find and Replace")', **LONG)
    asker.js("await doc.close()", **LONG)


def test_a_pdf_has_its_text(shared_desk, asker):
    write_pdf(shared_desk.home, "terms.pdf", *([clause(page)] for page in range(1, 13)))
    asker.js(
        'var pdf = await cua.getApp("Evince", {file: "~/terms.pdf"}); await pdf.waitFor("Clause 1.")', **LONG
    )
    assert "lot 84" in asker.js('await pdf.find("Clause 12.")')
    assert f"[Page 12]\n{clause(12)}" in asker.js("await pdf.getText()")
