"""Wherever an index goes, a name goes too. It is never a guess."""

import pytest

from support.browser_cli import BrowserCli

ROWS = "<table><tr><th>Who<th>Note<th></tr>{}</table>".format(
    "".join(
        f"<tr><td>{who}<td><input onchange=hit('{who}:'+value)>"
        f"<td>{'' if who == 'Cy' else f'<button onclick=hit({who!r})>Delete</button>'}"
        for who in ("Ann", "Bo", "Cy")
    )
)
CARDS = "".join(
    f"<div class=card><b>{who}</b>{'' if who == 'Cy' else f'<button onclick=hit({who!r})>Delete</button>'}</div>"
    for who in ("Ann", "Cy")
)
SHADE = "<div style='position:fixed;inset:0;background:#0008'><div style='background:#fff;margin:20%'>{}</div></div>"
MENU = """<div role=menubar><div role=menuitem tabindex=0 onclick='file.hidden = false'>File</div></div>
<div id=file role=menu hidden style='position:absolute;background:#fff'><div role=menuitem
  onclick=hit('right')>Save <kbd>Ctrl+S</kbd></div></div>
<p style=margin-top:200px>"""
WRONG = "onclick=hit('wrong')"
RIGHT = "onclick=hit('right')"


@pytest.mark.parametrize(
    "html, target",
    [
        (f"<button {WRONG}>Save all</button><button {RIGHT}>Save</button>", "'save'"),
        (f"<h1>Save</h1><button {RIGHT}>Save…</button>", "'Save'"),
        (f"<button {RIGHT} aria-label=Close>×</button>", "'Close'"),
        (f"<button {RIGHT} aria-label='Send the form'>Go</button>", "'Go'"),
        (f"<button {RIGHT} title='Run (Shift+Enter)'><svg width=9 height=9></svg></button>", "'Run'"),
        (f"<a href=# {RIGHT}>Issues <span>3</span></a>", "'Issues'"),
        (f"<button {RIGHT}>+ Add row</button>", "'Add row'"),
        (f"<div {RIGHT}>Plain <b>words</b></div>", "'Plain words'"),
        (f"<input type=checkbox id=a hidden {RIGHT}><label for=a>I agree</label>", "'I agree'"),
        (f"<button hidden {WRONG}>OK</button><p style=height:3000px><button {RIGHT}>OK</button>", "'OK'"),
        (f"<button {WRONG}>OK</button>" + SHADE.format(f"<button {RIGHT}>OK</button>"), "'OK'"),
        (
            f"<button {WRONG}>OK</button><dialog id=d><button {RIGHT}>OK</button></dialog><script>d.showModal()</script>",
            "'OK'",
        ),
        (f"<a href=# {WRONG}>Edit</a><button {RIGHT}>Edit</button>", "{role: 'button', name: 'Edit'}"),
        (f"<p>Text<input type=checkbox {RIGHT}>", "{role: 'checkbox'}"),
        (
            f"<p id=host></p><script>host.attachShadow({{mode: 'open'}}).innerHTML = `<button {RIGHT}>In</button>`</script>",
            "'In'",
        ),
        ("<iframe srcdoc=\"<button onclick=parent.hit('right')>In</button>\"></iframe>", "'In'"),
        (f"<button {RIGHT}>A > B</button>", "'A > B'"),
        (MENU, "'File > Save'"),
        (f"<a href=# {RIGHT}>credit▼</a> <a href=# {WRONG}>Edit</a>", "'credit'"),
        (
            f"<table><tr><th>Owner<td><a href=#a {WRONG}>(list)</a><th>Nosy<td><a href=#b {RIGHT}>(list)</a></table>",
            "'Nosy > (list)'",
        ),
        (
            f"<table><tr><td>Owner:<td><button {RIGHT}>Pick</button><td>Nosy:<td><button {WRONG}>Pick</button></table>",
            "'Owner > Pick'",
        ),
        (f"<table><tr><th>Name<td>Ada<th>Actions<td><button {RIGHT}>Edit</button></table>", "'Ada > Edit'"),
        (
            f"""<div role=tree><p role=treeitem aria-level=1 aria-expanded=true>Old<p
  role=treeitem aria-level=2 {WRONG}>a.txt
            <p role=treeitem aria-level=1 aria-expanded=false onclick='ariaExpanded = true; nextSibling.hidden = false'>New<p
            role=treeitem aria-level=2 hidden {RIGHT}>a.txt</div>""",
            "'New > a.txt'",
        ),
        (
            MENU.replace("div role=menuitem", "li role=menuitem").replace("Save", "<u>S</u>ave"),
            "'File > Save'",
        ),
        (
            f"<style>li:not(:hover) button {{display: none}}</style><p>.<li>Ann<button {WRONG}>X</button>"
            f"<li>Bo<button {RIGHT}>X</button>",
            "'Bo > X'",
        ),
        (
            f"<section><h2>Home</h2><button {WRONG}>Edit</button></section><section><h2>Work</h2>"
            f"<button {RIGHT}>Edit</button></section>",
            "'Work > Edit'",
        ),
    ],
)
def test_a_name_finds_what_a_person_would_take_it_for(agent, site, html, target):
    agent.open(site.page(html))
    agent.js(f"await tab.click({target}); await tab.close()")
    assert site.all_hits() == ["right"]


def test_a_row_s_text_picks_its_button_and_its_cell(agent, site):
    agent.open(site.page(ROWS))
    agent.js("await tab.click('Bo > Delete'); await tab.setValue('Cy > Note', 'late')")
    assert site.all_hits() == ["Bo", "Cy:late"]


@pytest.mark.parametrize("html", [ROWS, CARDS])
def test_another_row_s_button_is_never_taken(agent, site, html):
    agent.open(site.page(html))
    assert "nothing fits" in agent.js_error("await tab.click('Cy > Delete')") and not site.all_hits()


def test_an_ambiguous_name_lists_its_elements_with_their_rows(agent, site):
    agent.open(site.page(ROWS.replace("<tr><td>Bo", "<tr style=height:3000px><td>Bo")))
    error = agent.js_error("await tab.click('Delete')")
    first, second = error.splitlines()[1:3]
    assert "2 elements" in error and "in: Ann" in first and "in: Bo" in second and not site.all_hits()
    agent.js(f"await tab.click({second.split()[0]})")
    assert site.all_hits() == ["Bo"]


def test_a_missing_name_lists_the_nearest(agent, site):
    agent.open(site.page("<button onclick=hit(1)>Delete all</button><button>Cancel</button>"))
    error = agent.js_error("await tab.click('Delete')")
    assert "1 button Delete all" in error and "Cancel" not in error and not site.all_hits()


def test_a_name_that_each_row_repeats_does_not_hide_a_nearer_one(agent, site):
    agent.open(
        site.page("<a href=#>credit limit</a>" + "<p><a href=#>Edit</a> <button>credits</button>" * 99)
    )
    nearest = agent.js_error("await tab.click('credit')").partition("The nearest:")[2]
    assert nearest.index("credit limit") < nearest.index("Edit")


def test_another_caption_s_button_is_never_taken(agent, site):
    agent.open(site.page(f"<table><tr><th>Owner<td>Ada<th>Nosy<td><button {WRONG}>Pick</button></table>"))
    assert "nothing fits" in agent.js_error("await tab.click('Owner > Pick')") and not site.all_hits()


def test_a_name_tells_nothing_of_an_unapproved_frame_or_a_secret(asked, site, other_site):
    frame = other_site.page("<button onclick=hit(1)>Pay now</button>")
    secret = "<div contenteditable aria-label=Password style=-webkit-text-security:disc>hunter2</div>"
    asked.open(site.page(f"<iframe src={frame}></iframe>{secret}"))
    assert "button" not in asked.js_error("await tab.click('Pay now')")
    assert "nothing fits" in asked.js_error("await tab.hover('hunter2')")
    assert "hunter2" not in asked.js_error("await tab.hover('hunter')")
    assert not asked.asked and not other_site.all_hits()


def test_a_drop_on_a_heading_lands_in_its_column(agent, site):
    column = (
        "<div><h3>{0}</h3><div style=height:99px ondragover='return false' ondrop=hit('{0}')>{1}</div></div>"
    )
    agent.open(site.page(column.format("To do", "<p draggable=true>Card") + column.format("Done", "")))
    agent.js("await tab.drag('Card', 'Done')")
    assert site.all_hits() == ["Done"]


def test_commands_take_names(shared_home, site):
    cli = BrowserCli(shared_home, CU_POLICY="auto")
    cli("open", site.page("<label>Pet <input id=pet></label><button onclick=hit(pet.value)>Save it</button>"))
    cli("type", "Pet", "cat")
    cli("click", "Save it")
    assert site.all_hits() == ["cat"]
