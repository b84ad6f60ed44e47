"""One page of `scroll` is one page of the area that moves, whether the browser or a script moves it."""

import re

import pytest

from support.client import index_of

LIST = """<div id=list style='height:200px; overflow:hidden'></div><p style=height:%dpx>Below<script>
let y = 0;
const draw = () => (list.innerHTML = [...Array(10).keys()]
  .map(n => `<div style=height:20px>Item ${(y / 20 | 0) + n}</div>`).join(''));
const move = by => { y = Math.max(0, y + by); draw() };
draw(); %s</script>"""
WHEELS = {
    "plain": "list.onwheel = e => { e.preventDefault(); move(e.deltaY) }",
    "fast": "list.onwheel = e => { e.preventDefault(); move(e.deltaY * 3) }",
    "a row for each turn": "list.onwheel = e => { e.preventDefault(); move(Math.sign(e.deltaY) * 20) }",
    "delegated and passive": "document.addEventListener('wheel', e => list.contains(e.target) && move(e.deltaY))",
    "late": "list.onwheel = e => { e.preventDefault(); requestAnimationFrame(() => move(e.deltaY)) }",
}


def top_item(agent):
    return int(re.search(r"Item (\d+)", agent.js("await tab.getAXState({disableDiffing: true})"))[1])


@pytest.mark.parametrize(("wheel", "below"), [("plain", 0), *((each, 3000) for each in WHEELS)])
def test_a_list_that_follows_the_wheel_moves_by_its_own_height(agent, site, wheel, below):
    agent.open(site.page(LIST % (below, WHEELS[wheel])))
    agent.js("await tab.scroll([50, 50], 'down')")
    assert 8 <= (first := top_item(agent)) <= 10
    agent.js("await tab.scroll([50, 50], 'down', 2); await tab.scroll([50, 50], 'up')")
    assert 7 <= top_item(agent) - first <= 11
    assert agent.js("await tab.playwright.evaluate(() => scrollY)") == "0"


def test_such_a_list_is_marked_and_takes_its_index(agent, site):
    area = index_of(agent.open(site.page(LIST % (0, WHEELS["plain"]))), "region (scrollable)")
    agent.js(f"await tab.scroll({area}, 'down'); await tab.scroll({area}, 'down')")
    assert top_item(agent) == 18


def test_a_box_that_only_clips_lets_the_page_scroll_by_one_page(agent, site):
    tree = agent.open(site.page(LIST % (3000, "")))
    agent.js(f"await tab.scroll({index_of(tree, 'text Item 3')}, 'down')")
    assert agent.js("await tab.playwright.evaluate(() => scrollY)") == "648"


def test_a_slide_show_gets_one_turn(agent, site):
    agent.open(site.page("<div style='position:fixed; inset:0; overflow:hidden' onwheel=hit(1)>Slide</div>"))
    agent.js("await tab.scroll(null, 'down')")
    assert site.all_hits() == ["1"]
