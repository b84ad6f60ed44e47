# ruff: noqa: E501 (each page is one string)
"""Input reaches the element that it was meant for, or is stopped and reported."""

import pytest

from support.client import index_of

OPEN = "<button id=open_ onclick=hit('open')>Open</button>"
DELETE = "<button id=cover onpointerdown=hit('delete') onmouseup=hit('delete') onclick=hit('delete')>Delete</button>"
HOVER = "<style>.row {{ position: relative; width: 200px }} #open_ {{ width: 200px }} #cover {{ display: none; position: absolute; inset: {} }} .row:hover #cover {{ display: block }}</style>"


def run(agent, site, html, control, step="click(@)"):
    tree = agent.open(site.page(html))
    result = agent.result(agent.begin_js("await tab." + step.replace("@", str(index_of(tree, control)))))
    agent.js("await tab.close()")
    return result.text if result.is_error else None


@pytest.mark.parametrize(
    "step", ["click(@)", "click([100, 18])", "click(@, {clickCount: 2})", "drag(@, [300, 300])"]
)
def test_a_button_that_hovering_reveals_gets_nothing(agent, site, step):
    error = run(agent, site, f"{HOVER.format(0)}<div class=row>{OPEN}{DELETE}</div>", "button Open", step)
    assert 'covered by <button id="cover"> "Delete"' in error and not site.all_hits()


def test_the_click_goes_to_the_part_that_hovering_leaves_clear(agent, site):
    assert not run(agent, site, f"{HOVER.format('0 70px')}<div class=row>{OPEN}{DELETE}</div>", "button Open")
    assert site.all_hits() == ["open"]


def test_a_page_cannot_lay_a_button_over_its_frame_s(agent, site, other_site):
    frame = other_site.page(f"{OPEN}<script>onmouseover = () => parent.postMessage(0, '*')</script>")
    style = "<style>#cover { position: absolute; inset: 0; width: 400px; height: 200px }</style>"
    html = f"{style}<iframe src={frame}></iframe>{DELETE}<script>cover.hidden = true; onmessage = () => cover.hidden = false</script>"
    error = run(agent, site, html, "button Open")
    assert not site.all_hits() and other_site.all_hits() == ([] if error else ["open"])


def test_a_cover_that_goes_by_itself_is_waited_for(agent, site):
    cover = "<p id=veil style='position:fixed; inset:0; margin:0'><script>setTimeout(() => veil.remove(), 700)</script>"
    assert not run(agent, site, OPEN + cover, "button Open") and site.all_hits() == ["open"]


def test_a_menu_that_stays_only_under_the_mouse_is_stepped_away_from(agent, site):
    menu = "<style>nav p { display: none; position: absolute; top: 0; margin: 0; height: 200px; width: 300px } nav:hover p { display: block }</style><nav><a href=#>Menu</a><p>Items</nav>"
    tree = agent.open(site.page(menu + OPEN))
    agent.js(
        f"await tab.hover({index_of(tree, 'link Menu')}); await tab.click({index_of(tree, 'button Open')})"
    )
    assert site.all_hits() == ["open"]


@pytest.mark.parametrize(
    "shift",
    [
        "<input autofocus onblur='gap.hidden = false'>",
        "<script>onmousedown = () => gap.hidden = false</script>",
    ],
)
def test_a_button_that_moves_between_press_and_release_is_still_clicked(agent, site, shift):
    html = f"{shift}<div id=gap hidden>{DELETE}<p>Required</div><div>{OPEN}</div>"
    assert not run(agent, site, html, "button Open") and site.all_hits() == ["open"]


@pytest.mark.parametrize(
    "change",
    [
        "<input autofocus onblur='open_.remove()'>",
        "<input autofocus onblur='open_.disabled = true'>",
        "<input autofocus onblur='open_.outerHTML += ``'>",
        "<script>onmousedown = () => open_.outerHTML += ''</script>",
    ],
)
def test_a_press_that_became_no_click_is_an_error(agent, site, change):
    assert run(agent, site, change + OPEN, "button Open") and not site.all_hits()


@pytest.mark.parametrize(
    "html",
    [
        "<div role=option onmousedown='hit(1); this.remove()'>Open</div>",
        "<div role=option onmouseup='hit(1); this.hidden = true'>Open</div>",
        "<button onpointerdown='hit(1); menu.hidden = false'>Open</button><p id=menu hidden style='position:fixed; inset:0; margin:0'>",
        "<button onmousedown='this.innerHTML += ``' onclick=hit(1)><b>Open</b></button>",
        "<button onmousedown='hit(1); location = `about:blank`'>Open</button>",
        "<button onmousedown='hit(1); alert(1)'>Open</button>",
        "<div style=position:relative><a href=/hit?1>Open</a><a href=/hit?1 style='position:absolute; inset:0'></a></div>",
        "<iframe sandbox=allow-same-origin srcdoc='<a href=/hit?1>Open</a>'></iframe>",
    ],
)
def test_what_a_page_does_with_a_press_alone_is_no_error(agent, site, html):
    control = next(
        role for mark, role in (("role=option", "option"), ("<a ", "link"), ("", "button")) if mark in html
    )
    error = run(agent, site, html, f"{control} Open")
    assert site.all_hits() == ["1"] or "innerHTML" in html
    assert bool(error) != bool(site.all_hits())


def test_the_second_click_of_two_does_not_go_to_the_next_row(agent, site):
    rows = "".join(
        f"<p>{name} <button onclick=\"hit('{name}'); parentNode.remove()\">Delete</button>"
        for name in ("Ada", "Ada2")
    )
    assert "one click of 2" in run(
        agent, site, rows.replace(">Ada2", ">Bob"), "button Delete", "click(@, {clickCount: 2})"
    )
    assert site.all_hits() == ["Ada"]


def test_an_open_select_s_option_is_chosen_and_nothing_beneath_it_is_pressed(agent, site):
    select = "<select aria-label=Size onchange=hit(value)><option>Small<option>Large</select>"
    tree = agent.open(
        site.page(f"{select}<div><button onclick=hit('beneath') style='height:99px'>Beneath</button></div>")
    )
    agent.js(f"await tab.click({index_of(tree, 'combobox')})")
    assert "own list is open" in agent.js_error("await tab.click([30, 60])")
    agent.js("await tab.playwright.locator('option').last().click()")
    assert site.all_hits() == ["Large"]
    agent.js(
        f"await tab.click({index_of(tree, 'combobox')}); await tab.pressKey(null, 'Up'); await tab.pressKey(null, 'Return'); await tab.click([30, 60])"
    )
    assert site.all_hits() == ["Large", "Small", "beneath"]


@pytest.mark.parametrize("handler, hits", [("field.focus()", ["focus"]), ("", [])])
def test_a_field_under_its_own_widget_s_parts_is_clicked(agent, site, handler, hits):
    html = f"<div style=position:relative onclick='{handler}'><input id=field role=combobox aria-label=Kind onfocus=hit('focus')><span style='position:absolute; inset:0'>Car</span></div>"
    error = run(agent, site, html, "combobox")
    assert site.all_hits() == hits and bool(error) != bool(hits)


def test_a_veil_over_a_lone_button_is_a_cover(agent, site):
    html = f"<div style=position:relative>{OPEN}<span onclick=hit('veil') style='position:absolute; inset:0'></span></div>"
    assert "covered by" in run(agent, site, html, "button Open") and not site.all_hits()


@pytest.mark.parametrize(
    "item, error",
    [
        ("<button>Card</button>", "did not take that as a drag"),
        (
            "<button onmousedown='className = `held`' id=b>Card</button><script>onmouseup = () => b.className = ''</script>",
            "did not take that as a drag",
        ),
        ("<div role=button draggable=true>Card</div>", "took no drop"),
        (
            "<button id=b onmousedown='t = setTimeout(() => window.onmouseup = () => document.body.prepend(hit(1) ?? `Moved`), 400)'>Card</button><script>onmousemove = e => e.buttons && clearTimeout(t)</script>",
            None,
        ),
    ],
)
def test_a_drag_that_the_page_did_not_take_is_an_error(agent, site, item, error):
    said = run(
        agent,
        site,
        f"{item}<script>setInterval(() => document.title = Date.now(), 20)</script>",
        "button Card",
        "drag(@, [400, 300])",
    )
    assert error in said if error else not said and site.all_hits() == ["1"]


def test_a_key_goes_to_its_element_although_the_page_takes_the_focus(agent, site):
    thief = "<button id=thief onkeydown=hit('thief') onclick=hit('thief')>Chat</button>"
    field = "<input aria-label=Name onfocus='if (!window.done) done = setTimeout(() => thief.focus())' onkeydown=hit(event.key)>"
    assert not run(agent, site, field + thief, "textbox", "pressKey(@, 'Return')")
    assert site.all_hits() == ["Enter"]


@pytest.mark.parametrize(
    "theft", ["oninput=thief.focus()", "onfocus='window.t ??= setInterval(() => thief.focus(), 25)'"]
)
def test_text_stays_in_its_field_although_the_page_takes_the_focus(agent, site, theft):
    html = f"<input id=field aria-label=Name {theft}><input id=thief onkeydown=hit('thief') oninput=hit('thief')>"
    agent.open(site.page(html))
    result = agent.result(agent.begin_js("await tab.typeText(1, 'Ada Lovelace')"))
    held = agent.js("await tab.getValue(1)")
    assert not site.all_hits() and (
        f"after {len(held)} of 12" in result.text if result.is_error else held == "Ada Lovelace"
    )
    assert not result.is_error or "setInterval" in theft
    agent.js("await tab.close()")


@pytest.mark.parametrize(
    "html, control",
    [
        (OPEN, "button"),
        ("<input type=checkbox onclick=hit(1)>", "checkbox"),
        ("<a href=/hit?1>Go</a>", "link"),
    ],
)
def test_typing_at_a_button_presses_nothing(agent, site, html, control):
    assert (
        "takes no text" in run(agent, site, html, control, "typeText(@, 'hello big\\nworld')")
        and not site.all_hits()
    )


def test_typing_at_a_cell_goes_on_in_the_editor_that_it_opens(agent, site):
    cell = "<div tabindex=0 onclick='' aria-label=Cell style=cursor:pointer onkeydown='editor.hidden = false; editor.focus()'>0</div><input id=editor hidden onkeydown=\"event.key == 'Enter' && hit(value)\">"
    assert not run(agent, site, cell, "generic", "typeText(@, '125\\n')") and site.all_hits() == ["125"]
