"""A read is true, or says what it left out."""

import re

import pytest

from cu_core.ui.views import View, render_matches
from support.browser_cli import BrowserCli
from support.client import body, index_of
from support.pdf import pdf_of
from support.site import served_as

UNDRAWN_ROWS = "may draw only the rows near the screen"
LOG = "\n".join(f"{n} {'FATAL disk full' if n == 2500 else 'INFO all is well so far'}" for n in range(5000))


DRAWN = "<style>[data-m]::before { content: attr(data-m) } .fa::before { content: '\\f00c' }</style>"
ICON = "<svg width=16 height=16 class='svg octicon-kebab'></svg>"
TREES = [
    (f"{DRAWN}<table><tr><td data-m=3><td data-m=-><td style=white-space:pre-wrap>    <b>return</b>  a</table>",
        ["row 3|-|    return  a"]),
    (f"{DRAWN}<pre><div data-m=+>  if x:</div><div data-m=->\ty</div></pre>", ["text +  if x:", "text -\ty"]),
    ("<p>Run\n   <code style=white-space:pre>a  b</code>\n   now", ["text Run a  b now"]),
    ("<p style=white-space:pre-line>a  b\nc", ["text a b\\nc"]),
    ("<p><s>$20</s> $10", ["text ~~$20~~ $10"]),
    (f"{DRAWN}<p>Done <i class=fa></i><table><tr><td>Ada<td><i class='fa fa-check'></i></table>",
        ["text Done", "row Ada|[img Markup: i.fa-check.fa]"]),
    (f"<div role=menu tabindex=0 aria-label=Actions>{ICON}<p hidden role=menuitem>Edit</div>", ["menu (clickable) Actions"]),
    (f"<div role=menu aria-haspopup=true>{ICON}</div><p role=alert></p>",
        ["menu (clickable) Markup: div svg.octicon-kebab.svg"]),
    (f"{DRAWN}<a href=#><i class='fa fa-trash'></i></a><a href=# title=Add>&#xf067;</a>",
        ["link Markup: a i.fa-trash.fa", "link Add"]),
    ("<a href=# title='New calendar'>\u2795</a><button title=About>\u2139</button><a href=# title=More>Go</a>",
        ["link \u2795, Title: New calendar", "button \u2139, Title: About", "link Go"]),
    ("<button><svg width=9 height=9><use href=#bin /></svg></button>", ["button Markup: button bin"]),
    ("<table><tr><th aria-sort=ascending>A<th aria-sort=none>B<th aria-sort=descending><button>C</button></table>",
        ["row [columnheader (sorted ascending) A]|[columnheader B]|(sorted descending) [button C]"]),
    ("<table aria-rowcount=300><tr><td>1<td onclick=;>2</table>",
        ["table 1 of 300 rows", "\trow 1|[generic (clickable) 2]"]),
    ("<table aria-rowcount=1><tr><td>1</table>", ["row 1"]),
]  # fmt: skip


@pytest.mark.parametrize(("html", "lines"), TREES)
def test_what_styles_and_attributes_say(agent, site, html, lines):
    assert body(agent.open(site.page(html))) == lines


@pytest.mark.parametrize(
    "html",
    [
        "<div><div style=height:800px>Top</div><span>Due</span><div>None</div><button>Delete</button></div>",
        "<div>Top<div style=height:3000px></div><h3>Danger</h3>Due <button>Delete</button></div>",
        "<div style=height:99px>Top<p style='position:absolute;top:900px'>None</p></div>",
    ],
)
def test_the_viewport_has_no_line_that_the_page_lacks(agent, site, html):
    assert body(agent.open(site.page(html)).partition("Viewport only")[0] + ".") == ["text Top"]


@pytest.mark.parametrize("is_marked_up", [False, True])
def test_a_long_text_is_read_by_the_screen_and_searched_by_the_line(agent, site, is_marked_up):
    page = (
        "<pre>" + re.sub(r"(?m)^\d+", r"<b>\g<0></b>", LOG) if is_marked_up else served_as("text/plain", LOG)
    )
    tree = agent.open(site.page(page))
    assert "0 INFO" in tree and "…" in tree and len(tree) < 4000
    assert body(agent.js("await tab.find('fatal disk')")) == ["text …2500 FATAL disk full…"]
    end = agent.js("await tab.scroll(null, 'down', 999)")
    assert "4999 INFO" in end and "text …" in end and len(end) < 4000


def test_find_searches_words_and_not_indexes():
    view = View(
        "Tab",
        "1250 text See [1251 link (disabled) the docs] now [12 apples]\n7 text Maße " + "ß" * 2000 + " end",
    )

    def found(text):
        return render_matches(view, text).splitlines()[1]

    assert [found("1250"), found("1251")] == ["No line matches."] * 2
    assert all(
        found(text).startswith("1250 ") for text in ("see the docs now", "12 apples", "link (disabled) the")
    )
    assert found("END").endswith("ß end…") and found("masse").startswith("7 text …Maße")


def test_find_searches_what_a_line_cuts_short(agent, site):
    options = "".join(f"<option>Land {n}" for n in range(99))
    agent.open(site.page(f"<select>{options}</select><textarea>{LOG}</textarea>"))
    assert "Land 98" in agent.js("await tab.find('Land 98')")
    assert "FATAL disk full" in agent.js("await tab.find('fatal')")


def test_find_says_that_a_page_was_cut(agent, site):
    fill = "for (const each of document.querySelectorAll('button')) each.ariaLabel = 'x'.repeat(1e6)"
    agent.open(
        site.page(f"<p style=height:720px>Top{'<p><button></button>' * 9}<p>Needle<script>{fill}</script>")
    )
    assert body(agent.js("await tab.find('needle')")) == [
        "No line matches in what was read.",
        "The page is too long, so only its start was read.",
    ]


@pytest.mark.parametrize(
    ("html", "note"),
    [
        (
            "<div style='height:200px;overflow:auto'><div style=height:9000px><p>One<p>Two</div></div>",
            UNDRAWN_ROWS,
        ),
        ("<div style=height:9000px><p>One</div><p>Footer", UNDRAWN_ROWS),
        ("<div role=grid aria-rowcount=-1><p role=row>One</div>", UNDRAWN_ROWS),
        ("<div role=listbox><p role=option aria-setsize=50>One</div>", UNDRAWN_ROWS),
        ("<div style='height:99px;overflow:hidden' onwheel=;>One</div>", UNDRAWN_ROWS),
        ("<canvas></canvas>", "drawn on a canvas"),
        ("<div style='height:200px;overflow:auto'>" + "<p>One" * 99 + "</div>" + "<p>Two" * 99, None),
    ],
)
def test_find_says_where_it_could_not_look(agent, site, html, note):
    agent.open(site.page(html))
    answer = body(agent.js("await tab.find('needle')"))
    assert note in answer[-1] if note else answer == ["No line matches."]


def test_find_says_that_it_left_out_a_frame(asked, site):
    frame = site.page("Needle").replace("127.0.0.1", "localhost")
    asked.js(f"await tab.goto('{site.page(f'<iframe src={frame}></iframe>')}')")
    assert "frames were not searched" in asked.js("await tab.find('needle')")


def test_a_pdf_and_an_empty_page_say_so(agent, site, shared_home):
    pdf = site.page(served_as("application/pdf", pdf_of("One", "Two")))
    assert body(agent.open(pdf)) == ["text Page 1 of 2: One", "This shows a PDF. getText() reads it."]
    assert "no text or controls" in agent.open(site.page("<div aria-hidden=true>Hidden</div>"))
    cli = BrowserCli(shared_home, CU_POLICY="auto")
    cli("new-tab", pdf)
    assert "Page 2 of 2: Two" in cli("snapshot")


def test_deep_nesting_is_read(agent, site):
    html = """<body><script>let at = document.body;
    for (let n = 0; n < 2000; n++) at = at.appendChild(document.createElement('div'));
    at.innerHTML = '<p>Deep <b>text</b></p><p hidden><b>No</b></p><button onclick=hit(1)>Go</button>'</script>"""
    tree = agent.open(site.page(html))
    assert body(tree) == ["text Deep text", "button Go"]
    assert "text Deep text" in agent.js("await tab.find('deep')")
    agent.js(f"await tab.click({index_of(tree, 'button Go')}); await tab.playwright.getByText('Go').click()")
    assert site.all_hits() == ["1", "1"]


def test_a_header_is_clicked_on_its_title(agent, site):
    handle = "<p onclick=hit('resized') style='float:right; width:90%; height:30px'></p>"
    html = f"<div role=columnheader aria-sort=none>{handle}<b onclick=hit('sorted')>Id</b></div>"
    agent.js(f"await tab.click({index_of(agent.open(site.page(html)), 'columnheader Id')})")
    assert site.all_hits() == ["sorted"]
