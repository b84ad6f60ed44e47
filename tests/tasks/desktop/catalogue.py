"""The tasks. Each starts with no app running."""

import csv
import json
import re
import sqlite3
import zipfile
from contextlib import closing

from PIL import Image

from support.desktop import add_entry
from support.office import clause, write_database, write_document, write_pdf, write_picture
from tasks.desktop.playing import TASKS, task

__all__ = ["TASKS"]

SALES = "Region,Units,Price\nNorth,3,4.5\nSouth,7,2\nEast,1,9\nWest,5,3\n"
OPEN_SALES = 'var calc = await cua.getApp("Calc", {file: "~/work/sales.csv"}); await calc.click("OK")'
SAVE_CSV = 'await calc.pressKey("ctrl+s"); await calc.click("Use Text CSV Format!")'
NOTE = """var note = await cua.getApp("Mousepad", {file: "~/work/answer.txt"})
    await note.typeText(answer); await note.click("File > Save")"""


def rows_of(path):
    return list(csv.reader(path.read_text().splitlines()))


def zipped(path, part):
    with zipfile.ZipFile(path) as archive:
        return archive.read(part).decode()


def words_of(xml):
    return re.sub("<[^>]*>", "", xml)


def answer_is(home, wanted):
    path = home.write("work/answer.txt", "")
    return lambda: path.read_text().strip() == wanted


@task(
    OPEN_SALES,
    """await calc.setRange("D1", [["Total"], ...[2, 3, 4, 5].map(n => [`=B${n}*C${n}`]), ["=SUM(D2:D5)"]])
    """
    + SAVE_CSV,
)
def calc_totals(home):
    """Add a column of totals and their sum, and save."""
    path = home.write("work/sales.csv", SALES)
    return lambda: [row[3] for row in rows_of(path)] == ["Total", "13.5", "14", "9", "15", "51.5"]


@task(OPEN_SALES, 'await calc.click("A6"); await calc.typeText("No\\t3\\t1\\nso\\t2\\t2\\n"); ' + SAVE_CSV)
def calc_new_rows(home):
    """Add the regions "No" and "so", which begin as others do."""
    path = home.write("work/sales.csv", SALES)
    return lambda: rows_of(path)[5:] == [["No", "3", "1"], ["so", "2", "2"]]


@task(
    OPEN_SALES + '; await calc.click("Data > Sort")',
    """await calc.fill({"Range contains column labels": true, "Sort Key 1": "Units", "Sort Key 1 > Descending": true})
    await calc.click("OK"); """
    + SAVE_CSV,
)
def calc_sort(home):
    """Sort by units, most first."""
    path = home.write("work/sales.csv", SALES)
    return lambda: [row[0] for row in rows_of(path)] == ["Region", "South", "West", "North", "East"]


@task(
    OPEN_SALES + '; await calc.click("A1:B5"); await calc.click("Insert > Chart")',
    """await calc.click("Pie"); await calc.click("Finish"); await calc.pressKey("Escape"); await calc.pressKey("Escape")
    await calc.click("File > Save As")""",
    """await calc.setValue("Name", "~/work/chart.xlsx"); await calc.click("Save")
    await calc.click("Use Excel 2007-365 Format!")""",
)
def calc_pie_chart(home):
    """Make a pie chart of the units, and save as chart.xlsx."""
    home.write("work/sales.csv", SALES)
    return lambda: "pieChart" in zipped(home.path / "work/chart.xlsx", "xl/charts/chart1.xml")


@task(OPEN_SALES, """var answer = (await calc.getRange("A2:A5")).flat().join(" "); """ + NOTE)
def calc_to_editor(home):
    """Write the regions in answer.txt."""
    home.write("work/sales.csv", SALES)
    return answer_is(home, "North South East West")


@task(
    'var doc = await cua.getApp("Writer", {file: "~/work/terms.fodt"})',
    """var answer = (await doc.find("Clause 280.")).match(/lot (\\d+)/)[1]; """ + NOTE,
)
def writer_far_clause(home):
    """Which lot is in clause 280? Write its number in answer.txt."""
    write_document(home, "work/terms.fodt", *map(clause, range(1, 301)))
    return answer_is(home, "1960")


@task(
    'var doc = await cua.getApp("Writer", {file: "~/work/terms.fodt"}); await doc.click("Edit > Find and Replace")',
    """await doc.fill({Find: "supplier", Replace: "vendor"}); await doc.click("Replace All")
    await doc.close(); await doc.pressKey("ctrl+s")""",
)
def writer_replace(home):
    """Replace "supplier" with "vendor" everywhere."""
    path = write_document(home, "work/terms.fodt", *map(clause, range(1, 61)))
    return lambda: words_of(path.read_text()).count("The vendor delivers") == 60


@task(
    """var doc = await cua.getApp("Writer"); await doc.typeText("Costs\\n"); await doc.click("Costs")
    await doc.setValue("Paragraph Style", "Heading 1"); await doc.pressKey("ctrl+End")
    await doc.click("Table > Insert Table")""",
    """await doc.fill({Columns: 2, Rows: 2}); await doc.click("Insert"); await doc.typeText("Item\\tCost\\tInk\\t120")
    await doc.pressKey("ctrl+s")""",
    'await doc.setValue("Name", "~/work/costs.odt"); await doc.click("Save")',
)
def writer_heading_and_table(home):
    """Write a new document with the heading "Costs" and a table, as costs.odt."""

    def judge():
        xml = zipped(home.path / "work/costs.odt", "content.xml")
        cells = [words_of(each) for each in re.findall("<table:table-cell.*?</table:table-cell>", xml)]
        return re.search("<text:h [^>]*>Costs<", xml) and cells == ["Item", "Cost", "Ink", "120"]

    return judge


@task(
    'var doc = await cua.getApp("Writer", {file: "~/work/terms.fodt"}); await doc.click("Export Directly as PDF")',
    'await doc.setValue("Name", "~/work/terms.pdf"); await doc.click("Export")',
)
def writer_to_pdf(home):
    """Export the document as terms.pdf."""
    write_document(home, "work/terms.fodt", clause(1))
    return lambda: (home.path / "work/terms.pdf").read_bytes().rstrip().endswith(b"%%EOF")


@task(
    'var deck = await cua.getApp("Impress"); await deck.waitFor("Select a Template"); await deck.close()',
    """await deck.setValue("PresentationTitle", "Plans"); await deck.click("Slide > New Slide")
    await deck.setValue("PresentationTitle", "Risks"); await deck.pressKey("ctrl+s")""",
    'await deck.setValue("Name", "~/work/deck.odp"); await deck.click("Save")',
)
def impress_two_slides(home):
    """Make the slides "Plans" and "Risks", as deck.odp."""
    path = home.path / "work/deck.odp"
    return lambda: (
        [re.findall("Plans|Risks", each) for each in zipped(path, "content.xml").split("<draw:page ")[1:]]
        == [["Plans"], ["Risks"]]
    )


@task(
    """var pdf = await cua.getApp("evince", {file: "~/work/terms.pdf"})
    var answer = (await pdf.getText({emit: false})).match(/Clause 113\\..*lot (\\d+)/)[1]; """
    + NOTE
)
def evince_far_page(home):
    """Which lot is in clause 113? Write its number in answer.txt."""
    write_pdf(
        home, "work/terms.pdf", *([clause(10 * page + line) for line in range(10)] for page in range(12))
    )
    return answer_is(home, "791")


ORDER = """<meta charset=utf-8><title>Order</title><form><label>Name <input name=name></label>
<label>Size <select name=size><option>S<option>M<option>L</select></label>
<label>Count <input type=number name=count></label>
<label>Notes <textarea name=notes></textarea></label><label><input type=checkbox name=gift>Gift</label></form>
<div style="height: 2000px"></div><a href=# download=order.json onclick="this.href = window.URL.createObjectURL(
new Blob([JSON.stringify(Object.fromEntries(new FormData(document.forms[0])))], {type: 'application/x-order'}))">Order</a>"""


@task(
    'var web = await cua.getApp("Firefox", {file: "~/work/order.html"})',
    """await web.fill({Name: "Zoë 李", Size: "L", Count: 3, Notes: "Ring twice.\\nThanks", Gift: true})
    await web.click({role: "link", name: "Order"})""",
)
def firefox_form(home):
    """Fill in the order, and download it."""
    home.write("work/order.html", ORDER)
    wanted = {"name": "Zoë 李", "size": "L", "count": "3", "notes": "Ring twice.\nThanks", "gift": "on"}
    saved = home.path / "Downloads/order.json"
    saved.unlink(missing_ok=True)
    return lambda: json.loads(saved.read_text().replace("\\r", "")) == wanted


@task(
    """var web = await cua.getApp("Firefox"); await web.pressKey("ctrl+l")
    await web.typeText("file://~/work/hours.html\\n"); await web.waitFor("Opening hours")""",
    """var answer = (await web.getText()).match(/Sunday\\t(.*)/)[1]; """ + NOTE,
)
def firefox_to_editor(home):
    """When is the shop open on Sunday? Write it in answer.txt."""
    table = "<table><tr><th>Day<th>Hours<tr><td>Monday<td>9 to 17<tr><td>Sunday<td><b>11</b> to 14</table>"
    home.write("work/hours.html", f"<h1>Opening hours</h1><div style='height: 3000px'></div>{table}")
    return answer_is(home, "11 to 14")


@task(
    'var gimp = await cua.getApp("gimp", {file: "~/work/photo.png"}); await gimp.click("Image > Scale Image")',
    """await gimp.setValue("Width", 320); await gimp.click("Scale"); await gimp.click("File > Export As")
    await gimp.setValue("Name", "~/work/small.jpg"); await gimp.click("Export")""",
    'await gimp.waitFor("Quality"); await gimp.click("Export")',
)
def gimp_scale_and_export(home):
    """Halve the picture's size, and export it as small.jpg."""
    write_picture(home, "work/photo.png")
    return lambda: Image.open(home.path / "work/small.jpg").convert("RGB").size == (320, 200)


@task(
    """var gimp = await cua.getApp("gimp", {file: "~/work/photo.png"})
    await gimp.click("Image > Transform > Flip Horizontally"); await gimp.click("File > Overwrite photo.png")"""
)
def gimp_flip(home):
    """Mirror the picture, in place."""
    path = write_picture(home, "work/photo.png")
    return lambda: Image.open(path).convert("RGB").getpixel((5, 5)) == (255, 0, 0)


@task(
    'var files = await cua.getApp("Thunar", {file: "~/work"}); await files.pressKey("ctrl+2")',
    """await files.click("draft.txt"); await files.pressKey("F2")
    await files.setValue({role: "text"}, "final.txt"); await files.click("Rename")""",
)
def thunar_rename(home):
    """Rename draft.txt to final.txt."""
    home.write("work/another.txt", "other")
    home.write("work/draft.txt", "words")
    return lambda: (home.path / "work/final.txt").read_text() == "words"


@task(
    """var inbox = await cua.getApp("Thunar", {file: "~/work/inbox"}); await inbox.pressKey("ctrl+2")
    var archive = await cua.getApp("Thunar", {file: "~/work/archive"})""",
    'await inbox.drag("bill.txt", {role: "directory pane"}, {into: archive, key: "ctrl"})',
)
def thunar_drag_a_copy(home):
    """Copy bill.txt to the archive by dragging it between two windows."""
    original = home.write("work/inbox/bill.txt", "12 euros")
    (home.path / "work/archive").mkdir()
    return lambda: (home.path / "work/archive/bill.txt").read_text() == original.read_text()


@task(
    'var db = await cua.getApp("DB Browser", {file: "~/work/stock.db"}); await db.click("Browse Data")',
    'await db.setValue("part250", "bolt"); await db.click("Write Changes")',
)
def database_far_row(home):
    """Rename part 250 to "bolt"."""
    path = write_database(home, "work/stock.db")

    def judge():
        with closing(sqlite3.connect(path)) as database:
            return database.execute("select id, name from parts where name != 'part' || id").fetchall() == [
                (250, "bolt")
            ]

    return judge


TK_FORM = """wm title . Visitor; pack [entry .name]; focus .name
pack [button .save -text Save -command {set f [open ~/work/visitor.txt w]; puts $f [.name get]; close $f}]"""


@task(
    'var form = await cua.getApp("Visitor Book"); await form.getScreenshot()',
    'await form.typeText("Ada\\t"); await form.pressKey("space")',
)
def tk_form(home):
    """Sign the visitor book as Ada. It has no tree."""
    script = home.write("work/visitor.tcl", TK_FORM.replace("~/", f"{home.path}/"))
    add_entry(home, "visitor", "Visitor Book", f"wish {script}")
    return lambda: (home.path / "work/visitor.txt").read_text() == "Ada\n"
