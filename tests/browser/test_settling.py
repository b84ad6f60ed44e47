# ruff: noqa: E501 (each page is one string)
"""A result is final, or says that it is not."""

import threading
import time

import pytest
from websockets.sync.server import serve

from support.client import index_of
from support.home import PATIENCE

DONE = "(out.textContent = 'Finished')"
SPINNER = "<style>@keyframes s { to { transform: rotate(1turn) } } i { display: block; width: 9px; height: 9px; animation: s 1s infinite }</style>"
PENDING = "Still pending"


def slow(seconds, body="", kind="text/plain"):
    def answer(request):
        time.sleep(seconds)
        request.reply(body, headers={"Content-Type": kind})

    return answer


def held(release):
    def answer(request):
        release.wait(PATIENCE)
        request.reply("")

    return answer


def endless(release, kind):
    def answer(request):
        request.wfile.write(f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nConnection: close\r\n\r\n".encode())
        while not release.wait(0.05):
            request.wfile.write(b"data: more\n\n")

    return answer


@pytest.fixture
def release():
    yield (event := threading.Event())
    event.set()


def clicked(agent, site, handler, more=""):
    tree = agent.open(site.page(f'<button onclick="{handler}">Go</button><p id=out>Waiting</p>{more}'))
    return agent.js(f"await tab.click({index_of(tree, 'button Go')})")


@pytest.mark.parametrize(
    "handler",
    [
        f"fetch('/long', {{method: 'POST'}}).then(() => {DONE})",
        f"setTimeout(() => fetch('/slow').then(r => r.text()).then(() => setTimeout(() => {DONE}, 200)), 600)",
        f"(async () => {{ for (const n of [1, 2, 3]) await fetch('/slow'); {DONE} }})()",
        "import('/module.js')",
        f"es = new EventSource('/answer'); es.onmessage = () => (es.close(), {DONE})",
        "document.head.append(Object.assign(document.createElement('script'), {src: '/module.js'}))",
        f"out.animate({{opacity: [1, 0]}}, 500).onfinish = () => {DONE}",
        f"n = 0; t = setInterval(() => {{ out.style.opacity = ++n / 9; if (n == 9) clearInterval(t), {DONE} }}, 30)",
        f"n = 0; (function step() {{ out.style.opacity = ++n / 9; n < 9 ? requestAnimationFrame(step) : {DONE} }})()",
        f"setTimeout(() => {DONE}, 1500)",
        f"out.textContent = 'Saving…'; setTimeout(() => {DONE}, 1500)",
        f"out.innerHTML = '<i></i>'; w = new MessageChannel(); indexedDB.open('a').onsuccess = () => AbortSignal.timeout(600).onabort = () => {DONE}",
        f"w = new Worker(window.URL.createObjectURL(new Blob(['onmessage = () => setTimeout(postMessage, 100, 1)']))); w.onmessage = () => {DONE}; w.postMessage(1)",
        f"c = new MessageChannel(); n = 0; c.port1.onmessage = () => {{ for (const t = performance.now(); performance.now() < t + 5;); ++n < 40 ? c.port2.postMessage(0) : {DONE} }}; c.port2.postMessage(0)",
    ],
)
def test_what_a_click_set_off_is_in_its_result(agent, site, handler):
    site.routes |= {
        "/long": slow(4),
        "/slow": slow(0.3),
        "/answer": slow(1, "data: 1\n\n", "text/event-stream"),
        "/module.js": slow(0.4, DONE, "text/javascript"),
    }
    result = clicked(agent, site, handler, SPINNER)
    assert "Finished" in result and PENDING not in result


def test_a_debounced_search_is_in_the_result_of_typing(agent, site):
    site.routes["/users"] = slow(0.2, "Grace Hopper")
    search = "clearTimeout(window.t); out.textContent = 'No data'; t = setTimeout(async () => out.textContent = await (await fetch('/users')).text(), 400)"
    tree = agent.open(site.page(f'<input aria-label=Owner oninput="{search}"><p id=out></p>'))
    assert "Grace Hopper" in agent.js(f"await tab.typeText({index_of(tree, 'textbox')}, 'grace')")
    assert site.requests.count("/users") == 1


@pytest.mark.parametrize(
    "start",
    [
        "<script>setTimeout(async () => document.body.append(await (await fetch('/slow')).text()), 900)</script>",
        "<p id=app>Loading…</p><script>setTimeout(() => app.textContent = 'Finished', 1200)</script>",
        "<a href=#main style='position:absolute; top:-99px'>Skip</a><script>setTimeout(() => document.body.append('Finished'), 900)</script>",
        "<h1>Shop</h1><script>fetch('/slow').then(r => r.text()).then(text => document.body.append(text))</script>",
        "<script type=module>await new Promise(done => AbortSignal.timeout(700).onabort = done); document.body.append('Finished')</script>",
    ],
)
def test_an_app_s_first_render_is_in_the_result_of_opening_it(agent, site, start):
    site.routes["/slow"] = slow(0.4, "Finished")
    assert "Finished" in agent.open(site.page(f"<body>{start}"))


@pytest.mark.parametrize("first, pause", [("One", 0.2), ("<img alt=Running… width=9 height=9>", 1.5)])
def test_an_answer_over_a_socket_is_in_the_result(agent, site, first, pause):
    def answer(socket):
        for _ in socket:
            socket.send(first)
            time.sleep(pause)
            socket.send("Finished")

    with serve(answer, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        script = f"ws = new WebSocket('{address}'); ws.onmessage = e => out.innerHTML = e.data; ws.onopen = () => hit(1)"
        agent.open(
            site.page(f"<button onclick=ws.send(1)>Go</button><p id=out></p><script>{script}</script>")
        )
        site.next_hit()
        assert "Finished" in agent.js("await tab.click(1)")
        agent.js("await tab.close()")


def test_a_commit_that_the_page_s_own_timer_brings_on_is_waited_for(agent, site):
    field = f'<input id=field oninput="setTimeout(() => 0, 300)" onchange="setTimeout(() => {DONE}, 600)">'
    thief = "<script>setInterval(() => field.value && chat.focus(), 20)</script>"
    agent.open(site.page(f"{field}<input id=chat><p id=out></p>{thief}"))
    assert "Finished" in agent.js("await tab.setValue(1, 'Ada')")
    agent.js("await tab.close()")


def test_a_request_past_the_bound_is_named_until_it_ends(agent, site, release):
    site.routes["/pay"] = held(release)
    result = clicked(agent, site, f"fetch('/pay?token=abc', {{method: 'POST'}}).then(() => {DONE})")
    assert f"{PENDING}: POST {site.origin}/pay." in result and result.count(PENDING) == 1
    assert PENDING in agent.js("await tab.playwright.waitForTimeout(2100); await tab.getAXState()")
    release.set()
    agent.js("await tab.playwright.getByText('Finished').waitFor()")
    assert PENDING not in agent.js("await tab.playwright.waitForTimeout(2100); await tab.getAXState()")


def test_a_spinner_that_stays_is_told_of_once(agent, site):
    assert "shows that it is busy" in clicked(
        agent, site, "out.firstElementChild ?? (out.innerHTML = '<i></i>')", SPINNER
    )
    assert PENDING not in agent.js("await tab.playwright.getByText('Go').click()")


# Once the button has been clicked, the server holds each poll, so one that was waited for would be named as pending.
@pytest.mark.parametrize(
    "restless",
    [
        "setInterval(() => fetch(url), 30)",
        "(async () => { for (;;) { await new Promise(done => setTimeout(done, 30)); fetch(url) } })()",
        "(function poll() { const r = new XMLHttpRequest(); r.open('GET', url); r.send(); setTimeout(poll, 30) })()",
        "(async () => { for (;;) await (await fetch(url)).text() })()",
        "setInterval(() => clock.textContent = Date.now(), 10)",
        "(function tick() { clock.textContent = Date.now(); requestAnimationFrame(tick) })()",
        "new EventSource('/events').onmessage = () => clock.textContent = Date.now()",
        "onclick = () => fetch('/events')",
        "onclick = () => setInterval(() => clock.textContent = Date.now(), 50)",
        "onclick = () => setTimeout(() => fetch('/held'), 4000)",
    ],
)
def test_polls_clocks_and_streams_are_not_waited_for(agent, site, release, restless):
    site.routes |= {
        "/quick": slow(0.02),
        "/held": held(release),
        "/events": endless(release, "text/event-stream"),
    }
    site.routes["/poll"] = lambda request: site.routes["/held" if site.all_hits() else "/quick"](request)
    more = f"<p id=clock></p><script>url = '/poll'; setTimeout(() => {{ {restless} }}, 400); setTimeout(() => out.textContent = 'Started', 600)</script>"
    tree = agent.open(
        site.page(f'<button onclick="hit(1); setTimeout(() => {DONE}, 150)">Go</button><p id=out></p>{more}')
    )
    agent.js("await tab.playwright.getByText('Started').waitFor()")
    result = agent.js(f"await tab.click({index_of(tree, 'button Go')})")
    assert "Finished" in result and (PENDING not in result or "onclick = () => fetch" in restless)
    agent.js("await tab.close()")


def test_a_click_s_request_is_waited_for_although_a_poll_has_its_address(agent, site):
    site.routes["/graphql"] = slow(0.3)
    ask = "fetch('/graphql', {method: 'POST'})"
    assert "Finished" in clicked(
        agent, site, f"{ask}.then(() => {DONE})", f"<script>setInterval(() => {ask}, 250)</script>"
    )
    agent.js("await tab.close()")


def test_the_page_s_timers_work_as_before(agent, site):
    script = """const seen = [];
    setTimeout((a, b) => seen.push(a + b), 0, 1, 2); setTimeout('seen.push("text")'); clearTimeout(setTimeout(() => seen.push('no')));
    const t = setInterval(function () { seen.push(this === window); clearInterval(t) });
    cancelAnimationFrame(requestAnimationFrame(() => seen.push('no')));
    onerror = message => seen.push(message); setTimeout(() => { throw new Error('mine') });
    onunhandledrejection = () => hit([...seen, setTimeout.name, fetch.length]); setTimeout(() => fetch('bad://'), 100)"""
    agent.open(site.page(f"<script>{script}</script>"))
    assert site.next_hit() == "3,text,true,Uncaught Error: mine,setTimeout,1"
