"""An index means what the model saw: it works on that thing or is stale, however the page reuses its nodes."""

import json
import re

import pytest

from support.client import index_of

# `draw` patches nodes in place and by position, as a framework does with a list that has no keys.
UNKEYED = """<div id=app></div><script>
function patch(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.nodeType === 3) return void (old.data = fresh.data);
  for (const {name, value} of fresh.attributes) old.setAttribute(name, value);
  const [olds, news] = [[...old.childNodes], [...fresh.childNodes]];
  news.forEach((each, at) => (olds[at] ? patch(olds[at], each) : old.append(each)));
  olds.slice(news.length).forEach(each => each.remove());
}
function draw(html) { const fresh = app.cloneNode(); fresh.innerHTML = html; patch(app, fresh) }
draw(%s); onkeydown = () => draw(%s); app.onclick = () => hit('clicked')
</script>"""
DELETE = "<button>Delete</button>"
LAYOUTS = {
    "buttons": ("", "<button>Delete {}</button>"),
    "items": ("<ul>", "<li>{} " + DELETE),
    "cells": ("<table>", "<tr><td>{}<td>Member<td>" + DELETE),
    "ranked": ("<table>", "<tr><td>Row {place}<td>{}<td>" + DELETE),
    "cards": ("", "<div class=card><h3>{}</h3><div><button>Edit</button>" + DELETE + "</div></div>"),
    "divs": ("", "<div><div><span>{}</span></div><div><a href=#>Delete</a></div></div>"),
    "flat": ("", "<span>{}</span>" + DELETE),
    "flat links": ("", "{} <a href=#>Delete</a><br>"),
    "terms": ("<dl>", "<dt>{}</dt><dd>" + DELETE + "</dd>"),
    "striped": ("", "<div class=stripe{place}><span>{}</span>" + DELETE + "</div>"),
    "pictures": ("", "<div><img src=/{}.png>" + DELETE + "</div>"),
    "icons": ("", "<div><button aria-label='Delete {}'>x</button></div>"),
    "fields": ("", "<div><input value='{}'>" + DELETE + "</div>"),
}


def rows(layout, names):
    start, row = LAYOUTS[layout]
    return start + "".join(row.format(name, place=place) for place, name in enumerate(names, 1))


def survives(agent, site, before, after, control):
    """Whether the first such control can still be clicked once the page has changed."""
    tree = agent.open(site.page(UNKEYED % (json.dumps(before), json.dumps(after))))
    index = re.search(rf"(\d+) (?:{control})", tree)[1]
    code = f"await tab.pressKey(null, 'x'); await tab.click({index})"
    result = agent.call("js", {"code": code})
    assert site.all_hits() == ([] if result.is_error else ["clicked"])
    assert not result.is_error or "stale" in result.text
    agent.js("await tab.close()")
    return not result.is_error


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_row_that_became_anothers_is_stale(agent, site, layout):
    def check(before, after):
        return survives(agent, site, rows(layout, before), rows(layout, after), "(button|link) Delete")

    assert not check(["Alice", "Bob", "Carol"], ["Bob", "Carol"])
    assert not check(["1001", "1002"], ["1003", "1004"])
    assert check(["Alice", "Bob", "Carol"], ["Alice", "Carol"])


def table(*lines):
    return "<table>" + "".join(f"<tr><td>{line.replace('|', '<td>')}<td>{DELETE}" for line in lines)


ANOTHER = {
    "same name": (table("Ada|Order 17", "Ada|Order 18"), table("Ada|Order 18")),
    "only the price differs": (table("Tea|$4.00", "Tea|$5.00"), table("Tea|$5.00")),
    "no cell is unique": (table("Ada|Rome", "Ada|Oslo", "Bo|Rome"), table("Ada|Oslo", "Bo|Rome")),
    "scrolled to a namesake": (table("1001|Ada", "1002|Bo"), table("1031|Ada", "1032|Cy")),
    "the only row": (table("Invoice 7"), table("Invoice 8")),
    "a pane": (f"<div><h2>Ada</h2>{DELETE}</div>", f"<div><h2>Bo</h2>{DELETE}</div>"),
    "a dialog": (
        "<dialog open><p>Drop Ada?<p><button>Yes</button>",
        "<dialog open><p>Drop Bo?<p><button>Yes</button>",
    ),
    "a queue": (f"<div><p>Ada</p>{DELETE}</div>", f"<div><p>Bo</p>{DELETE}</div>"),
    "the page's own key": (f"<li data-id=1>Untitled{DELETE}", f"<li data-id=2>Untitled{DELETE}"),
    "a lone button": ("<button>notes.txt</button>", "<button>cities.csv</button>"),
    "another action": ("<li>Ada<button>Approve</button>", "<li>Ada<button>Delete</button>"),
}
SAME = {
    "toggle": ("<button>Play</button><button>Next</button>", "<button>Pause</button><button>Next</button>"),
    "follow": ("<button>Follow Ada</button>", "<button>Unfollow Ada</button>"),
    "counter": ("<button>Likes 3</button>", "<button>Likes 41</button>"),
    "clock": (table("12:00:59|Ada|59 seconds ago", "9:00|Bo"), table("12:01:00|Ada|1 minute ago", "9:01|Bo")),
    "prices": (table("Tea|$4.00|3", "Jam|$5.00|4"), table("Tea|$5.00|4", "Jam|$4.00|3")),
    "price beside the name": (table("Tea, $4", "Jam, $5"), table("Tea, $6", "Jam, $7")),
    "status": (table("Running|web-1", "Stopped|web-2"), table("Stopped|web-1", "Running|web-2")),
    "votes": (table("41|Tabs", "7|Spaces"), table("42|Tabs", "7|Spaces")),
    "an edited cell": (table("Ada|Rome", "Bo|Oslo"), table("Ada|Lima", "Bo|Oslo")),
    "a count in a title": (f"<div><h2>Cart (2)</h2>{DELETE}</div>", f"<div><h2>Cart (3)</h2>{DELETE}</div>"),
}  # fmt: skip


@pytest.mark.parametrize("case", [*ANOTHER, *SAME])
def test_what_makes_a_thing_another(agent, site, case):
    assert survives(agent, site, *{**ANOTHER, **SAME}[case], "button") == (case in SAME)


@pytest.mark.parametrize("between", ["", "await tab.getAXState({emit: false})", "await tab.find('zzz')"])
def test_a_read_does_not_aim_an_old_index_at_another_row(agent, site, between):
    html = """<button>Delete Alice</button><button>Delete Bob</button><button>Delete Carol</button><script>
    onclick = ({target}) => {
      hit(target.textContent);
      for (; target.nextSibling.localName === 'button'; target = target.nextSibling)
        target.textContent = target.nextSibling.textContent;
      target.remove();
    }</script>"""
    tree = agent.open(site.page(html))
    alice, bob = index_of(tree, "button Delete Alice"), index_of(tree, "button Delete Bob")
    assert "stale" in agent.js_error(f"await tab.click({alice}); {between}; await tab.click({bob})")
    assert "stale" in agent.js_error(f"await tab.click({alice})")
    tree = agent.js("await tab.getAXState({disableDiffing: true})")
    agent.js(f"await tab.click({index_of(tree, 'button Delete Bob')})")
    assert site.all_hits() == ["Delete Alice", "Delete Bob"]


@pytest.mark.parametrize(
    "items", ["<div>Alpha</div><div>Beta</div><div>Gamma</div>", "<p>Alpha</p>", "Alpha<br>Beta"]
)
def test_a_container_does_not_lend_its_index(agent, site, items):
    html = f"""<button onclick="list.insertAdjacentHTML('afterbegin', '<div>New</div>')">Add</button>
    <div id=list onclick="hit(document.caretRangeFromPoint(event.x, event.y).startContainer.data)">{items}<p>End</div>"""
    tree = agent.open(site.page(html))
    alpha = re.search(r"(\d+) \w+ Alpha", tree)[1]
    agent.js(f"await tab.click({index_of(tree, 'button Add')}); await tab.click({alpha})")
    assert site.all_hits() == ["Alpha"]


def test_a_row_that_moves_with_its_nodes_keeps_its_indexes(agent, site):
    row = "<li>{0} <button onclick=\"hit('{0}'); done.append(parentNode)\">Finish</button>"
    html = f"<ul>{''.join(map(row.format, 'ABC'))}</ul><ul id=done>{row.format('D')}</ul>"
    a, b, c, _ = re.findall(r"(\d+) button Finish", agent.open(site.page(html)))
    agent.js(f"for (const each of [{a}, {c}, {b}, {a}]) await tab.click(each)")
    assert site.all_hits() == list("ACBA")


def test_what_the_agent_itself_changed_needs_no_new_read(agent, site):
    html = """<button onclick="hit(innerText); innerText = innerText == 'Arrêt' ? 'Lecture' : 'Arrêt'">Lecture</button>
    <section><h2 id=month>May</h2><button onclick="hit(month.textContent += 'x')">Later</button></section>
    <ul><li><input value=Ada><button onclick=hit(previousSibling.value)>Save</button>
    <li><input value=Bo><button>Save</button>"""
    tree = agent.open(site.page(html))
    toggle, later, save = (index_of(tree, f"button {name}") for name in ("Lecture", "Later", "Save"))
    agent.js(f"await tab.setValue({index_of(tree, 'textbox')}, 'Cy')")
    agent.js(f"for (const each of {[toggle, toggle, later, later, save]}) await tab.click(each)")
    assert site.all_hits() == ["Lecture", "Arrêt", "Mayx", "Mayxx", "Cy"]


def test_a_custom_select_keeps_its_index_as_its_choice_changes(agent, site):
    box = """<div class=select><input role=combobox oninput="nextSibling.textContent = ''"
    onchange="hit(value); nextSibling.textContent = value.toUpperCase(); value = ''"><span>{}</span></div>"""
    field = index_of(agent.open(site.page(box.format("Owner") + box.format("Team"))), "combobox")
    agent.js(
        f"for (const each of ['bo', 'cy']) await tab.typeText({field}, each), await tab.pressKey({field}, 'Enter')"
    )
    assert site.all_hits() == ["bo", "cy"]


@pytest.mark.parametrize("after_ms", [0, 400])
def test_a_row_far_down_a_long_read_is_not_mistaken_for_another(agent, site, after_ms):
    rows = "".join(
        f"<tr><td>{'abcdefghij'[n // 100]}{'klmnopqrst'[n // 10 % 10]}{'uvwxyzabcd'[n % 10]}<td><button>Delete</button>"
        for n in range(600)
    )
    swap = "const [a, b] = [...table.rows].slice(-2).map(row => row.cells[0].firstChild);"
    swap += "[a.data, b.data] = [b.data, a.data]"
    html = f"<table id=table onclick=hit(event.target.closest('tr').cells[0].textContent)>{rows}</table>"
    agent.open(site.page(html))
    outcome = agent.js(f"""
      const ids = [...(await tab.getAXState({{whole: true, emit: false}})).matchAll(/(\\d+) button/g)].map(each => +each[1]);
      await tab.playwright.waitForTimeout({after_ms}); await tab.playwright.evaluate(() => {{ {swap} }});
      console.log('Last:', await tab.click(ids.at(-1)).catch(error => error.code)); await tab.click(ids.at(-3))""")
    assert "Last: gone" in outcome and site.all_hits() == ["ftb"]
