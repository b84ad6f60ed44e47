"""What a result leaves out because the model has had it, or would learn nothing from it."""

import pytest

from cu_core.runtimes.builtin.general import guide
from support.client import body, index_of

NAV = "<nav>{}</nav>".format("".join(f"<p><a href=# onclick=hit({n})>Section {n}</a>" for n in range(12)))
LEGEND = "Press the space bar to toggle this cell"


def test_navigation_that_has_not_changed_is_one_line_and_stays_in_reach(agent, site):
    agent.open(site.page(f"{NAV}<h1>One</h1><input aria-label=Note>"))
    second = agent.js(f"await tab.goto('{site.page(f'{NAV}<h1>Two</h1><input aria-label=Note>')}')")
    assert body(second) == [
        "(13 lines as before: navigation … link Section 11)",
        "heading Two",
        "textbox Note",
    ]
    agent.js(
        f"await tab.click({index_of(agent.js('await tab.find(`Section 5`)'), 'link')}); await tab.click('Section 7')"
    )
    assert site.all_hits() == ["5", "7"]
    assert "Section 5" in agent.js("await tab.getAXState({disableDiffing: true})")


def test_a_new_page_s_links_are_joined_where_their_names_tell_them_apart(agent, site):
    agent.open(site.page("<p>Start"))
    url = site.page("".join(f"<p><a href=#{n}>{name}</a>" for n, name in enumerate("ABCDEXX")))
    assert body(agent.js(f"await tab.goto('{url}')")) == ["(5 links: A / B / C / D / E)", "link X", "link X"]


def test_a_header_repeats_only_what_changed(agent, site):
    agent.open(site.page("<button onclick='document.title = `New`'>Go</button>"))
    assert 'Title: "New".' in (text := agent.js("await tab.click('Go')")) and "URL" not in text
    assert "URL" in agent.js("console.log(await tab.getAXState({emit: false}))")


@pytest.mark.parametrize(
    "html, lines",
    [
        ("<p>Size<div onmousedown=0 style=cursor:col-resize;height:9px></div>", ["text Size"]),
        ("<div>Name:</div><div><input aria-label=Name></div>", ["textbox Name"]),
        (
            "<p><a href=/a><img alt=Tea src=data:,></a><p><a href=/a>Tea</a><p><a href=/b>Tea</a>",
            ["link Tea", "link Tea"],
        ),
        (
            "<p><x-go onclick=0><template shadowrootmode=open><button><slot></slot></button></template>Go</x-go>",
            ["button Go"],
        ),
        ("<p>Tea<p>Tea", ["text Tea", "text Tea"]),
        (
            "<table>" + f"<tr><td><input type=checkbox aria-label='{LEGEND}'>" * 2 + "</table>",
            [f"row [checkbox (unchecked) {LEGEND}]", "row [checkbox (unchecked) Press the …]"],
        ),
        (
            "<table><tr><td>3<div style=cursor:grab><div>9:00</div><div>Dentist</div></div><td>4</table>",
            ["row 3[generic (clickable) 9:00 Dentist] |4"],
        ),
    ],
)
def test_a_tree_has_no_handles_doubles_or_repeated_legends(agent, site, html, lines):
    assert body(agent.open(site.page(html))) == lines


def test_the_rest_of_a_long_form_is_named(agent, site):
    tree = agent.open(
        site.page(
            "<form><p style=height:2000px><label>Notes <input></label><p><label>Size <input></label>"
            "<button>Save</button></form>"
        )
    )
    assert "Out of sight: Size / Save" in tree


def test_what_is_behind_another_tab_is_named_once(agent, site):
    panel = "<div id=more role=tabpanel hidden><label>Loud <input></label><button>Save</button></div>"
    tree = agent.open(site.page(f"<button role=tab aria-controls=more>Sound</button>{panel}"))
    assert "Out of sight: in the tab Sound: Loud / Save" in tree and "Out of" not in agent.js(
        "await tab.hover('Sound')"
    )


def test_printed_and_emitted_output_keep_their_order(agent, site):
    agent.open(site.page("<p>Alpha<p>Beta"))
    text = agent.js(
        "for (const word of ['Alpha', 'Beta']) { console.log(`before ${word}`); await tab.find(word) } console.log('end')"
    )
    places = [text.index(each) for each in ("before Alpha", "text Alpha", "before Beta", "text Beta", "end")]
    assert places == sorted(places)


def test_the_guide_is_short():
    assert len(guide()) < 5000
