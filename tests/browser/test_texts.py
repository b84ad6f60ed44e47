"""Reading what a task needs: Markdown, PDFs, tables, one part of a page, and downloads."""

import io
import json
import re
from pathlib import Path

import pytest
from PIL import Image

from support.browser_cli import BrowserCli
from support.client import body
from support.pdf import pdf_of
from support.site import served_as
from support.waiting import until

SECTIONS = (
    "<a href=#b>Usage</a><h2>Intro</h2><p>One<h2 id=b>Usage</h2><p>Two<h3>Flags</h3><p>"
    "<button>Three</button><h2>End</h2><p>Four"
)
VIRTUAL = """<div role=grid aria-rowcount=401><div role=row><i role=columnheader>Id</i><i role=columnheader>Twice</i></div>
<div id=area style=height:300px;overflow:auto;position:relative onscroll=DRAW><div id=rows
  style=height:8000px></div></div></div>
<script>draw = () => rows.innerHTML = Array.from({length: 17}, (_, n) =>
  n + Math.floor(area.scrollTop / 20)).filter(n => n < 400).map(n =>
  `<div role=row PLACE style='position:absolute;height:20px;top:${n * 20}px'><i role=gridcell>${n}</i><i
  role=gridcell>${n * 2}</i></div>`).join(''); draw()</script>"""


def value_of(agent, call):
    return json.loads(agent.js(f"console.log(JSON.stringify(await {call}))"))


@pytest.mark.parametrize(
    "html, text",
    [
        (
            "<h1>Title</h1><p>Some <b>bold</b> and <code>code</code>,\n  here.<p>Next<br>line",
            "# Title\n\nSome **bold** and `code`, here.\n\nNext\nline",
        ),
        ("<ol start=3><li>One<ul><li>Inner</ul><li><p>Two</ol>", "3. One\n  - Inner\n4. Two"),
        (
            "<table><tr><th>A<th>B<tr><td>1|2<td><div>x</div><div>y</div></table>",
            "| A | B |\n|-|-|\n| 1\\|2 | x y |",
        ),
        ("<pre>if x:\n    <b>y</b>\n\nz</pre>", "```\nif x:\n    y\n\nz\n```"),
        ("<blockquote><p>A<p>B</blockquote>", "> A\n> \n> B"),
        (
            "<div><div>A</div></div><div hidden>no</div><div aria-hidden=true>no</div><details>"
            "<summary>B</summary>no</details>",
            "A\nB\n[closed: click it for more]",
        ),
        (
            "<p>Name <input value=Ada> Key <input type=password value=hunter2> <input type=checkbox checked>Yes",
            "Name [Ada] Key [••••••••] [x] Yes",
        ),
        ("<p>A</p><iframe srcdoc='<p>B'></iframe><p>C", "A\n\nB\n\nC"),
        ("<p>&#xfdd4;x&#xfdd4; <img alt='A cat' src=data:,>", "x ![A cat]"),
    ],
)
def test_a_page_reads_as_markdown(agent, site, html, text):
    agent.open(site.page(html))
    assert value_of(agent, "tab.getText({emit: false})") == text


def test_a_long_text_comes_in_parts_that_join_up(agent, site):
    agent.open(site.page("".join(f"<div>Line {n} of it</div>" for n in range(1500))))
    seen, options = [], ""
    while True:
        part = agent.js(f"await tab.getText({options})")
        seen += re.findall(r"Line (\d+) of it", part)
        if not (more := re.search(r"Go on with (\{.*?\})", part)):
            break
        options = more[1]
    assert seen == list(map(str, range(1500))) and options
    assert value_of(agent, "tab.getText({emit: false})").count("\n") == 1499


def test_a_heading_stands_for_its_section(agent, site):
    agent.open(site.page(SECTIONS))
    assert (
        value_of(agent, "tab.getText({within: 'Usage', emit: false})")
        == "## Usage\n\nTwo\n\n### Flags\n\nThree"
    )
    tree = agent.js("await tab.getAXState({within: 'Usage'})")
    assert body(tree) == ["heading Usage", "text Two", "heading Flags", "button Three"]


def test_an_unapproved_frame_gives_no_text_table_or_pdf(asked, site, other_site):
    other_site.routes["/a.pdf"] = served_as("application/pdf", pdf_of("Secret"))
    frame = other_site.page("<table><tr><td>Secret</table>")
    asked.open(site.page(f"<iframe src={frame}></iframe><embed src={other_site.origin}/a.pdf>"))
    text = asked.js("await tab.getText(); await tab.find('Sec')")
    assert "not approved" in text and "Secret" not in text
    assert "no table" in asked.js_error("await tab.getTable()") and not asked.asked


@pytest.mark.parametrize(
    "holder",
    ["", "<embed src=/a.pdf width=900 height=600>", "<iframe src=/a.pdf width=900 height=600></iframe>"],
)
def test_a_pdf_is_read_searched_and_pictured(agent, site, holder):
    url = site.page(served_as("application/pdf", pdf_of("First words", "The fee is 42")), "/a.pdf")
    agent.open(site.page(holder) if holder else url)
    until(lambda: "Page 2 of 2: The fee is 42" in agent.js("await tab.find('fee')"))
    assert "[Page 1]\nFirst words\n\n[Page 2]\nThe fee is 42" in agent.js("await tab.getText()")

    def shows_the_viewer():
        result = agent.call("js", {"code": "await tab.getScreenshot()"})
        assert not result.is_error, result.text
        [picture] = result.images
        shades = Image.open(io.BytesIO(picture)).crop((10, 10, 900, 600)).convert("L").histogram()
        return sum(shades[250:]) > 50_000 < sum(shades[:90])

    until(shows_the_viewer)


def test_a_broken_pdf_says_so(agent, site):
    agent.open(site.page(served_as("application/pdf", b"%PDF-1.4 and no more")))
    assert "the PDF cannot be read" in agent.js_error("await tab.getText()")


@pytest.mark.parametrize(
    "html, at, rows",
    [
        (
            "<table><tr><th>A<th>B<tr><td>1<td><input value=x><tr><td>2<td><input type=checkbox></table>",
            "",
            [{"A": "1", "B": "x"}, {"A": "2", "B": "false"}],
        ),
        (
            "<table><tr><td rowspan=2>a<td>b<tr><td>c</table>",
            "",
            [{"Column 1": "a", "Column 2": "b"}, {"Column 1": "a", "Column 2": "c"}],
        ),
        (
            "<table><thead><tr><th rowspan=2>A<th colspan=2>Q<tr><th>1<th>2<tbody><tr><td>a<td>b<td>c</table>",
            "",
            [{"A": "a", "Q 1": "b", "Q 2": "c"}],
        ),
        (
            "<div><div><table><tr><th>A<th>A</table></div><div><table><tr><td>1<td>2</table></div></div>",
            "",
            [{"A": "1", "A (2)": "2"}],
        ),
        (
            "<h2>Old</h2><table><tr><th>A<tr><td>1</table><h2>New</h2><table><tr><th>A<tr><td>2</table>",
            "'New'",
            [{"A": "2"}],
        ),
        ("<table><tr><th>A<tr><td>1</table><table><tr><th>B<tr><td>2</table>", "'B'", [{"B": "2"}]),
        ("<table><tr><th>Key<tr><td><input type=password value=hunter2></table>", "", [{"Key": "••••••••"}]),
    ],
)
def test_a_table_gives_its_rows_as_data(agent, site, html, at, rows):
    agent.open(site.page(html))
    assert value_of(agent, f"tab.getTable({at})") == rows


@pytest.mark.parametrize(
    "place, draw", [("aria-rowindex=${n + 2}", "draw()"), ("", "'setTimeout(draw, 30)'")]
)
def test_a_virtual_grid_is_read_to_its_end_and_left_where_it_was(agent, site, place, draw):
    agent.open(site.page(VIRTUAL.replace("PLACE", place).replace("DRAW", draw)))
    before = body(agent.js("await tab.scroll('3', 'down'); await tab.getAXState({disableDiffing: true})"))
    assert value_of(agent, "tab.getTable()") == [{"Id": str(n), "Twice": str(n * 2)} for n in range(400)]
    assert body(agent.js("await tab.getAXState({disableDiffing: true})")) == before


@pytest.mark.parametrize("last", ["", "<button disabled>Next</button>", "<a href=#>Next</a>"])
def test_a_table_s_pages_are_turned_to_the_last(agent, site, last):
    table = "<nav><table><tr><td>Menu</table></nav><table><tr><th>Id<tr><td>{}</table>{}"
    url = site.page(table.format(3, last))
    for number in (2, 1):
        url = site.page(table.format(number, f"<a href={url}>Next</a>"))
    agent.open(url)
    assert "nothing fits" in agent.js_error("await tab.getTable(null, {nextPage: 'More'})")
    said = agent.js("var rows = await tab.getTable('Id', {nextPage: 'Next'})")
    assert ("changed no row" in said) == ("href" in last)
    assert value_of(agent, "rows") == [{"Id": each} for each in "123"]


def test_a_virtual_list_with_no_roles_is_a_table(agent, site):
    plain = re.sub(r" role=\w+| aria-rowcount=401|PLACE", "", VIRTUAL).replace("DRAW", "draw()")
    agent.open(site.page(plain))
    assert value_of(agent, "tab.getTable()") == [
        {"Column 1": str(n), "Column 2": str(n * 2)} for n in range(400)
    ]


def test_find_gives_the_lines_after_a_match(agent, site):
    agent.open(site.page(SECTIONS))
    assert body(agent.js("await tab.find('Intro', {after: 1})")) == ["heading Intro", "text One"]


def test_a_table_that_is_not_clear_or_not_whole_says_so(agent, site):
    agent.open(
        site.page("<table aria-rowcount=51><tr><th>A<tr><td>1</table><p>.<table><tr><th>B<tr><td>2</table>")
    )
    error = agent.js_error("await tab.getTable()")
    assert "there are 2 tables" in error
    assert value_of(agent, f"tab.getTable({error.splitlines()[2].split()[0]})") == [{"B": "2"}]
    assert "gave 1 rows, and says that it has 50" in agent.js("await tab.getTable('A')")


@pytest.mark.parametrize(
    "data, options, text",
    [
        ("\ufeffa,é\r\n".encode(), "", "a,é\r\n"),
        ("a,é".encode("utf-16"), "{encoding: 'utf-16'}", "a,é"),
        (pdf_of("Total 9"), "", "[Page 1]\nTotal 9"),
        (b"PK\x03\x04\xff\xfe", "", None),
    ],
)
def test_a_download_gives_its_text(agent, site, data, options, text):
    site.routes["/file"] = served_as("application/octet-stream", data)
    agent.open(site.page("<a href=/file download=report>Export</a>"))
    agent.js("await tab.click('Export'); var file = await tab.getDownload()")
    if text:
        assert value_of(agent, f"file.text({options})") == text
    else:
        assert "not a PDF, nor text" in agent.js_error("await file.text()")


def test_a_screenshot_has_a_line_of_text_and_can_be_saved(agent, site):
    assert "a screenshot shows it" in agent.open(site.page("<canvas width=600 height=400></canvas>"))
    plain = agent.call("js", {"code": "await tab.getScreenshot()"})
    assert "Screenshot, 1280x720" in plain.text and plain.images
    saved = agent.call("js", {"code": "var path = await tab.getScreenshot({save: true})"})
    path = value_of(agent, "path")
    assert path in saved.text and [Path(path).read_bytes()] == saved.images


def test_commands_read_text_and_tables(shared_home, site):
    cli = BrowserCli(shared_home, CU_POLICY="auto")
    cli("open", site.page(SECTIONS + "<table><tr><th>A<tr><td>1</table>"))
    assert cli("get-text", "--within", "Intro") == "## Intro\n\nOne"
    assert json.loads(cli("get-table")) == [{"A": "1"}]


@pytest.mark.parametrize(
    "html, text",
    [
        ("<p>278<div style=position:absolute;opacity:0>118 USD</div>", "278\n\n[invisible: 118 USD]"),
        ("<style>p i {opacity: 0}</style><p>A <i>b</i> <i>c</i> d", "A [invisible: *b* *c*] d"),
        ("<div style=height:0;overflow:hidden>Shut</div>", "[invisible: Shut]"),
        (
            "<p style=height:3000px>Top</p><div style=opacity:0><h2>Plans</h2><p style=opacity:0>Free</div>",
            "Top\n\n[invisible:\n## Plans\n\nFree\n]",
        ),
    ],
)
def test_text_that_cannot_be_seen_is_marked_and_kept(agent, site, html, text):
    agent.open(site.page(html))
    assert value_of(agent, "tab.getText({emit: false})").startswith(f"{text}\n[What is marked invisible")


def test_a_drawn_check_box_is_not_invisible(agent, site):
    agent.open(site.page("<label><input type=checkbox checked style=opacity:0>Yes</label>"))
    assert value_of(agent, "tab.getText({emit: false})") == "[x] Yes"
