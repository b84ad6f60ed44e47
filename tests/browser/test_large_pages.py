"""A large page's viewport is read without looking at most of it, and is still what a look at everything gives."""

import random

import pytest

from support.client import body

LAYOUTS = {
    "flat": lambda items: "".join(f"<div class=item id=i{n}>{item}</div>" for n, item in items),
    "table": lambda items: "<table>{}</table>".format(
        "".join(f"<tr id=i{n}><td>{n}<td>{item}" for n, item in items)
    ),
    "nested": lambda items: "".join(
        f"{'</section><section>' * (n % 50 == 0)}<p id=i{n}>{item}</p>" for n, item in items
    ),
    "grid": lambda items: "<div style='display:grid;grid-template-columns:1fr 1fr 1fr'>{}</div>".format(
        "".join(f"<div id=i{n}>{item}</div>" for n, item in items)
    ),
    "backwards": lambda items: "<div style=display:flex;flex-direction:column-reverse>{}</div>".format(
        "".join(f"<div id=i{n}>{item}</div>" for n, item in items)
    ),
}
# Each brings an element from far away onto the screen, or takes it off.
CHANGES = [
    "far.className = 'pinned'",
    "far.style.cssText = 'position:fixed;top:300px'",
    "far.parentElement.insertAdjacentHTML('beforeend', `<span class=pinned>New</span>`)",
    "far.style.cssText = `display:block;translate:0 ${200 - far.getBoundingClientRect().top}px`",
    "far.style.cssText = `position:relative;top:${99 - far.getBoundingClientRect().top}px`",
    "sheet.insertRule(`#${far.parentElement.closest('[id]').id} b { position:fixed;top:9px }`)",
    "far.className = 'later'; sheet.cssRules[sheet.cssRules.length - 1].style.cssText = 'position:fixed;top:50px'",
    "far.className = 'on-focus'; far.tabIndex = 0; far.focus({preventScroll: true})",
    "far.popover = 'manual'; far.showPopover()",
    "window.held = far.animate({position: ['fixed', 'fixed'], top: ['70px', '70px']}, {duration: 1, fill: 'both'}); "
    "held.finish()",
    "far.outerHTML = '<x-box id=made></x-box>'; "
    "made.attachShadow({mode: 'open'}).innerHTML = '<p style=position:fixed;top:0>Shadow'; made.id = ''",
    "far.parentElement.closest('[id]').hidden = true",
    "late.attachShadow({mode: 'open'}).innerHTML = '<p style=position:fixed;top:20px>Late'",
    "far.scrollIntoView()",
    "scrollTo(0, 1e7)",
]
STYLE = (
    "<style id=rules>.pinned { position:fixed;top:40px } :is(.on-focus):focus { position:fixed;top:0 } .later "
    "{ color:red }</style>"
)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_short_way_gives_what_the_long_way_does(agent, site, layout):
    chance = random.Random(layout)
    items = [
        (n, f"Item {n} <b>far {n}</b>" + "<br>tall" * chance.choice([0] * 30 + [70])) for n in range(2600)
    ]
    # A rule that could move anything makes cu look at every element.
    agent.open(
        site.page(
            f"{STYLE}<style id=blind media=print></style>{LAYOUTS[layout](items)}<div id=late></div>"
            f"<p style=height:900px>"
        )
    )

    def read_after(script):
        return body(
            agent.js(
                f"await tab.playwright.evaluate(() => {{ {script} }}); await tab.getAXState({{disableDiffing: true}})"
            )
        )

    for change in chance.sample(CHANGES, len(CHANGES)):
        names = f"const far = document.querySelector('#i{chance.randrange(2600)} b'), sheet = rules.sheet"
        short = read_after(f"{names}; {change}")
        assert short[1:] == read_after("blind.textContent = '* { order: 0 }'")[1:], change
        read_after("blind.textContent = ''; window.held = null")
