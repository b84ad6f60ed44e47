# ruff: noqa: E501 (each page is one string)
"""Markup behind bug reports against other tools: it is read truly, and clicks reach what was meant."""

import pytest

from support.client import index_of

DELETE = "<button aria-label=Delete onclick=\"hit('delete'); event.stopPropagation()\" style='float:right; width:24px; height:24px'></button>"
CARD = "<div role=button aria-label=Open onclick=hit('open') style='width:200px; height:99px'>{}</div>"
EDGE = "<svg width=400 height=300><path role=button aria-label=Open onclick=hit('open') d='{}' fill=none stroke=black stroke-width=6 /></svg>"
BUTTONS = "<button onclick=hit('one')>One</button><button onclick=hit('open')>Open</button><button onclick=hit('three')>Three</button>"


@pytest.mark.parametrize(
    "html",
    [
        CARD.format(DELETE),
        CARD.format(f"<template shadowrootmode=open>Report {DELETE} 2 MB</template>"),
        EDGE.format("M10 50 H300"),
        EDGE.format("M10 100 H300 V200"),
        "<iframe src=OWN style='transform: translate(99px, 99px) rotate(30deg)'></iframe>",
        "<div style='rotate: -20deg; scale: 0.8; width: 400px; margin: 99px'><iframe src=OTHER></iframe></div>",
    ],
)
def test_the_click_reaches_what_was_named(agent, site, other_site, html):
    tree = agent.open(
        site.page(html.replace("OWN", site.page(BUTTONS)).replace("OTHER", other_site.page(BUTTONS)))
    )
    agent.js(f"await tab.click({index_of(tree, 'button Open')})")
    assert site.all_hits() + other_site.all_hits() == ["open"]


@pytest.mark.parametrize(
    "html, read",
    [
        ("$19<sup>99</sup> and 10<sup>3</sup>", "$19^99 and 10^3"),
        ("<span style=margin-right:20px>12</span><span>34</span> <b>5</b>6", "12 34 56"),
        ("<div style='opacity:0'><h2>Paid</h2></div>Next", "heading (invisible) Paid\n2 text Next"),
        (
            "Before<div style='max-height:0; overflow:hidden'>Declined</div>",
            "text Before\n2 text (invisible) Declined",
        ),
        (
            "<label><input type=checkbox style='position:absolute; left:-9999px'>Remember me</label>",
            "checkbox (unchecked) Remember me",
        ),
        ("Code: <img width=100 height=40 src=/captcha.png>", "captcha.png"),
        ("<table><tr><td rowspan=2>A<td>1<td>2<tr><td>3<td>4</table>", "row |3|4"),
        ("<label>Password <input value=shown></label>", "Value: ••••••••"),
    ],
)
def test_the_read_is_true(agent, site, html, read):
    assert read in agent.open(site.page(html))


def test_a_double_click_outlasts_a_redraw(agent, site):
    script = "files.onclick = () => files.firstChild.className || (files.innerHTML = '<button class=chosen>File</button>'); files.ondblclick = () => hit('open')"
    agent.open(site.page(f"<div id=files><button>File</button></div><script>{script}</script>"))
    agent.js("await tab.click(1, {clickCount: 2})")
    assert site.all_hits() == ["open"]


def test_scrolling_with_no_place_moves_the_list_and_not_the_map(agent, site):
    html = "<body style='margin:0; display:flex; height:100vh'><div style='width:30%; overflow:auto' onscroll=hit('list')><p style=height:3000px>Hotels</div><div style=flex:1 onwheel=hit('map')>Map</div>"
    agent.open(site.page(html))
    agent.js("await tab.scroll(null, 'down')")
    assert site.all_hits() == ["list"]


def test_a_frame_in_design_mode_is_a_field(agent, site):
    frame = site.page(
        "<p>old</p><script>document.designMode = 'on'; oninput = () => hit(document.body.innerText.trim())</script>"
    )
    agent.js(
        f"await tab.setValue({index_of(agent.open(site.page(f'<iframe src={frame}></iframe>')), 'textbox')}, 'new')"
    )
    assert site.all_hits() == ["new"]
