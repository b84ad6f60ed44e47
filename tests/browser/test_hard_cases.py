# ruff: noqa: E501 (each page is one string)
"""Each case is judged by what the page's server saw."""

import json
import re
import threading
from pathlib import Path

import pytest

from support.client import index_of
from support.installs import npm_install
from support.site import Site

BUTTON = "<button onclick=\"hit('go')\">Go</button>"


def click(agent, tree, control):
    return agent.js(f"await tab.click({index_of(tree, control)})")


def shadow(host, mode, html):
    return f"<script>{host}.attachShadow({{mode: '{mode}'}}).innerHTML = {json.dumps(html)}</script>"


def test_nested_frames_on_three_sites_are_read_and_used_below_the_fold(agent, site, other_site):
    third = Site("127.0.0.3")
    inner = third.page(
        "<p style=height:400px></p><input aria-label=Card><button onclick=\"hit(document.querySelector('input').value)\">Pay</button>"
    )
    middle = other_site.page(
        f"<h2>Middle</h2><iframe src={inner} style='margin:30px;border:9px solid;padding:7px'></iframe>"
    )
    frame = f"<iframe title=Checkout src={middle} width=600 height=400 style='transform:scale(.7)'></iframe>"
    agent.open(site.page(f"<p style=height:2000px>Top</p>{frame}"))
    tree = agent.js("await tab.getAXState({whole: true})")
    assert re.search(r"iframe Checkout\n\t\d+ heading Middle\n\t\d+ iframe\n\t\t\d+ textbox Card", tree)
    agent.js(f"await tab.setValue({index_of(tree, 'textbox Card')}, '42'); await tab.typeText(null, '17')")
    click(agent, tree, "button Pay")
    assert third.next_hit() == "4217"
    third.close()


def test_a_frame_that_navigates_makes_its_indexes_stale(agent, site, other_site):
    link = f"<a href={other_site.page(BUTTON)}>Next</a>"
    tree = agent.open(
        site.page(f"<iframe src={site.page(link)}></iframe><iframe srcdoc='<p>Inline'></iframe>")
    )
    assert "text Inline" in tree
    click(agent, click(agent, tree, "link Next"), "button Go")
    assert other_site.next_hit() == "go"
    assert "stale" in agent.js_error(f"await tab.click({index_of(tree, 'link Next')})")


def test_a_cover_over_a_frame_is_named(agent, site, other_site):
    veil = "<div id=veil style=position:fixed;inset:0>Cookies</div>"
    tree = agent.open(site.page(f"<iframe src={other_site.page(BUTTON)}></iframe>{veil}"))
    assert 'covered by <div id="veil"> "Cookies"' in agent.js_error(
        f"await tab.click({index_of(tree, 'button Go')})"
    )
    assert not other_site.all_hits()


@pytest.mark.parametrize(
    "html",
    [
        "<div id=h></div>" + shadow("h", "open", BUTTON),
        "<div id=h></div>" + shadow("h", "closed", BUTTON),
        "<p>A <span id=h></span>" + shadow("h", "closed", BUTTON),
        f"<x-card id=h>{BUTTON}</x-card>" + shadow("h", "closed", "<p>Around <slot>"),
        f"<div><template shadowrootmode=closed><x-in><template shadowrootmode=closed>{BUTTON}</template></x-in></template>Unslotted</div>",
        f"<div style='height:100px;overflow:auto'><p style=height:900px>Long</p>{BUTTON}</div>",
        f"<div style='position:sticky;top:0;height:500px;background:red'></div><p style=height:2000px></p>{BUTTON}<p style=height:2000px>",
        f"<p style=height:3000px></p><div><div style='position:fixed;bottom:0'>{BUTTON}</div></div>",
        f"<form><input name=nextSibling><input name=nodeType><input name=getAttribute><input name=shadowRoot>{BUTTON.replace('<button', '<button type=button')}</form>",
        BUTTON + "<script>for (const p of [Node, Element, HTMLElement, Document]) for (const n of Object.getOwnPropertyNames(p.prototype)) try { Object.defineProperty(p.prototype, n, {get() { throw 1 }}) } catch {}; JSON = Map = Array = null</script>",
    ],
)  # fmt: skip
def test_a_button_is_reached(agent, site, html):
    agent.open(site.page(html))
    click(agent, agent.js("await tab.find('Go')"), "button Go")
    assert site.next_hit() == "go"


@pytest.mark.parametrize(
    ("html", "control"),
    [
        ("<p>Read <span id=it>more</span> here<script>it.addEventListener('click', () => hit('go'))</script>", "generic (clickable) more"),
        ("<p onclick=\"event.target != this && hit('go')\">Read <span style=cursor:pointer>more</span>", "generic (clickable) more"),
        ("<style>b:hover{cursor:pointer}</style><body onclick=\"event.target.id && hit('go')\">Read <b id=b>more</b>", "generic (clickable) more"),
        ("<div class=trash style=width:9px;height:9px onclick=\"hit('go')\"></div>", "generic (clickable) Markup: div.trash"),
        ("<svg><circle id=dot cx=20 cy=20 r=9 /></svg><script>dot.onclick = () => hit('go')</script>", "generic (clickable) Markup: circle#dot"),
        ("<label><input type=checkbox hidden onchange=\"hit('go')\">Agree</label>", "checkbox (unchecked) Agree"),
        ("<div role=tab><a href=# onclick=\"hit('go')\">One</a></div>", "tab One"),
        ("<img usemap=#m width=99 height=99 src='data:image/svg+xml,<svg xmlns=%22http://www.w3.org/2000/svg%22/>' alt=Map><map name=m><area href=# alt=North coords=50,0,90,20 onclick=\"hit('go')\"></map>", "link North"),
    ],
)  # fmt: skip
def test_an_element_that_is_not_an_ordinary_control_is_clicked(agent, site, html, control):
    click(agent, agent.open(site.page(html)), control)
    assert site.all_hits() == ["go"]


@pytest.mark.parametrize(
    ("html", "control", "value", "seen"),
    [
        ("<input type=date onchange=hit(value)>", "textbox (date)", "2030-01-31", "2030-01-31"),
        ("<input type=range max=9 onchange=hit(value)>", "slider", "7.0", "7"),
        ("<div contenteditable oninput=hit(innerText)>old <b>text</b></div>", "textbox", "new", "new"),
        ("<select onchange=hit(value)><option>A<option value=b>Bee</select>", "combobox", "Bee", "b"),
        ("<select multiple onchange='hit(selectedOptions.length)'><option>A<option>B<option>C</select>", "listbox", ["A", "C"], "2"),
        ("<input value=old oninput=\"hit('now' + value)\">", "textbox", "", "now"),
    ],
)  # fmt: skip
def test_a_field_is_filled(agent, site, html, control, value, seen):
    agent.js(f"await tab.setValue({index_of(agent.open(site.page(html)), control)}, {json.dumps(value)})")
    assert site.all_hits() == [seen]


def test_controlled_react_inputs_take_values_or_say_that_they_did_not(agent):
    site = Site(folder=npm_install("react", "react@18.3.1", "react-dom@18.3.1"))
    app = """const e = React.createElement;
    function App() {
      const [form, set] = React.useState({name: 'old', day: '', level: '1'});
      const field = (name, type) => e('input', {'aria-label': name, type, value: form[name], onChange: v => set({...form, [name]: v.target.value})});
      return e('p', null, field('name'), field('day', 'date'), field('level', 'range'),
        e('input', {'aria-label': 'fixed', value: 'same', onChange() {}}), e('button', {onClick: () => hit(Object.values(form))}, 'Save'));
    }
    ReactDOM.createRoot(root).render(e(App))"""
    scripts = "".join(
        f"<script src=/{name}/umd/{name}.production.min.js></script>" for name in ("react", "react-dom")
    )
    agent.open(site.page(f"<div id=root></div>{scripts}<script>{app}</script>"))
    agent.js("""for (const [name, value] of Object.entries({name: 'Ada', day: '2030-01-31', level: '70'}))
        await tab.playwright.getByLabel(name).fill(value)
        await tab.playwright.getByText('Save').click()""")
    assert site.next_hit() == "Ada,2030-01-31,70"
    assert 'it now holds "same"' in agent.js_error("await tab.playwright.getByLabel('fixed').fill('other')")
    site.close()


def test_a_hover_menu_opens_and_its_sliding_item_is_clicked(agent, site):
    style = "<style>ul{visibility:hidden;margin:0;transition:margin .3s} nav:hover ul{visibility:visible;margin-left:300px}</style>"
    tree = agent.open(site.page(f"{style}<nav><a href=#>Shop</a><ul><li>{BUTTON}</ul></nav>"))
    assert "Go" not in tree
    click(agent, agent.js(f"await tab.hover({index_of(tree, 'link Shop')})"), "button Go")
    assert site.all_hits() == ["go"]


@pytest.mark.parametrize("gap", [50, 2000])
@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("draggable=true ondragstart=\"event.dataTransfer.setData('text', 'card')\"", "ondragover='return false' ondrop=\"hit(event.dataTransfer.getData('text'))\""),
        ("onmousedown=\"held = 'card'; return false\"", "onmousemove='moved = event.buttons' onmouseup='moved && hit(held)'"),
    ],
)  # fmt: skip
def test_drag_and_drop(agent, site, source, target, gap):
    agent.open(site.page(f"<div {source}>Card</div><p style=height:{gap}px></p><div {target}>Bin</div>"))
    tree = agent.js("await tab.getAXState({whole: true})")
    card, goal = (re.search(rf"(\d+) .*{name}", tree)[1] for name in ("Card", "Bin"))
    agent.js(f"await tab.drag({card}, {goal})")
    assert site.next_hit() == "card"


def test_an_inner_area_scrolls_and_says_what_it_hides(agent, site):
    area = "<div style='height:100px;overflow:auto' onscroll=hit(scrollTop)><p style=height:900px>Long</div>"
    tree = agent.open(site.page(area))
    assert "0.9 screens above" in agent.js(
        f"await tab.scroll({index_of(tree, 'region (scrollable)')}, 'down')"
    )
    assert site.next_hit() == "90"


@pytest.mark.parametrize(
    ("script", "words", "answer", "seen"),
    [
        ("alert('Hi')", 'An alert dialog blocks the page: "Hi"', "dismiss()", "undefined"),
        ("confirm('Sure?')", "confirm dialog", "accept()", "true"),
        ("prompt('Name?', 'Bo')", "prompt dialog", "accept('Ada')", "Ada"),
        ("prompt('Name?', 'Bo')", "prompt dialog", "accept()", "Bo"),
    ],
)
def test_dialogs_wait_for_their_answers(agent, site, script, words, answer, seen):
    assert words in click(
        agent, agent.open(site.page(f'<button onclick="hit({script})">Go</button>')), "button"
    )
    assert words in agent.js_error("await tab.getScreenshot()") and not site.all_hits()
    agent.js(f"await (await tab.getJsDialog()).{answer}")
    assert site.next_hit() == seen


def test_a_dialog_during_a_load_is_reported(agent, site):
    assert '"Early"' in agent.open(site.page("<script>alert('Early')</script>Later"))
    assert "text Later" in agent.js("await (await tab.getJsDialog()).accept()")


@pytest.mark.parametrize("step", ["tab.goto('{}')", "tab.playwright.getByText('Leave').click()"])
def test_beforeunload_is_never_accepted_unasked(agent, site, step):
    away = site.page("Away", "/away")
    tree = agent.open(
        site.page(f"<script>onbeforeunload = () => true</script>{BUTTON}<a href=/away>Leave</a>")
    )
    click(agent, tree, "button Go")
    assert "beforeunload dialog" in agent.js(f"await {step.format(away)}")
    agent.js("await (await tab.getJsDialog()).dismiss()")
    click(agent, tree, "button Go")
    assert "/away" not in site.requests and site.all_hits() == ["go", "go"]
    agent.js(f"await {step.format(away)}")
    assert "text Away" in agent.js("await (await tab.getJsDialog()).accept()")


def test_files_are_uploaded_to_a_field_or_through_a_chooser(agent, site, shared_home):
    shared_home.write("project/résumé 1.txt", "content")
    report = 'onchange="files[0].text().then(text => { const name = files[0].name; this.value = null; hit(name + text) })"'
    tree = agent.open(site.page(f"<input id=f type=file {report}><button onclick=f.click()>Attach</button>"))
    field, button = index_of(tree, "button (file)"), index_of(tree, "button Attach")
    for index in (field, button):
        agent.js(f"await tab.upload({index}, 'résumé 1.txt')")
        assert site.next_hit() == "résumé 1.txtcontent"
    assert "file chooser is open" in agent.js(f"await tab.click({button})")
    agent.js("await tab.upload(null, ['résumé 1.txt'])")
    assert site.next_hit() == "résumé 1.txtcontent"
    assert "No such file" in agent.js_error(f"await tab.upload({field}, 'gone.txt')")
    assert "takes one file" in agent.js_error(f"await tab.upload({field}, ['résumé 1.txt', 'résumé 1.txt'])")


def attachment(site, name, body):
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return site.page(lambda request: request.reply(body, headers=headers))


def test_downloads_are_reported_by_their_real_paths_and_never_overwritten(agent, site):
    first, second = attachment(site, "report.csv", "one"), attachment(site, "report.csv", "two")
    tree = agent.open(site.page(f"<a href={first}>First</a> <a href={second} target=_blank>Second</a>"))
    path = Path(re.search(r'Downloaded "(.+)"', click(agent, tree, "link First"))[1])
    again = agent.js(f"""const waiting = tab.playwright.waitForEvent('download')
        await tab.click({index_of(tree, "link Second")}); console.log('at', await (await waiting).path())""")
    assert (path.name, path.read_text()) == ("report.csv", "one")
    assert Path(re.search(r"at (/.+)", again)[1]).read_text() == "two"
    assert "Downloaded" in agent.js(f"await tab.goto('{first}')")


def test_a_download_that_never_ends_holds_nothing_up(agent, site):
    over = threading.Event()

    def endless(request):
        request.wfile.write(
            b"HTTP/1.1 200 OK\r\nContent-Disposition: attachment; filename=big.bin\r\n\r\n" + b"x" * 9999
        )
        over.wait(60)

    tree = agent.open(site.page(f"<a href={site.page(endless)}>Get</a>{BUTTON}"))
    assert 'Still downloading "big.bin"' in click(agent, tree, "link Get")
    click(agent, tree, "button Go")
    assert site.next_hit() == "go"
    over.set()


@pytest.mark.parametrize(
    "opener", ["<a href={} target=_blank>Open</a>", "<a href=# onclick=\"window.open('{}')\">Open</a>"]
)
def test_a_new_tab_is_reported_and_the_old_one_stays(agent, site, opener):
    after = click(agent, agent.open(site.page(opener.format(site.page(BUTTON)))), "link Open")
    assert "Go" not in after
    agent.js(f"tab = await cua.getTab('{re.search('A new tab opened: ([0-9a-f]+)', after)[1]}')")
    agent.js("await tab.playwright.getByText('Go').click()")
    assert site.next_hit() == "go"


def test_an_endless_redirect_is_an_error_and_the_tab_goes_on(agent, site):
    loop = site.page(lambda request: request.reply("", 302, {"Location": "/loop"}), "/loop")
    agent.open("about:blank")
    assert "ERR_TOO_MANY_REDIRECTS" in agent.js_error(f"await tab.goto('{loop}')")
    assert "button Go" in agent.js(f"await tab.goto('{site.page(BUTTON)}')")


def test_huge_pages_give_bounded_output(agent, site):
    rows = "".join(f"<tr><td>Row {n}<td><button onclick=hit({n})>Go</button>" for n in range(10_000))
    assert len(agent.open(site.page(f"<table>{rows}</table>"))) < 3000
    whole = agent.js("await tab.getAXState({whole: true})")
    assert len(whole) < 40_000 and "Cut:" in whole
    click(agent, agent.js("await tab.find('Row 9876')"), "button Go")
    assert site.next_hit() == "9876"
