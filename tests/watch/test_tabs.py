"""Taking over a tab, and `cua.askUser`."""

import http.client
import json
from contextlib import closing

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from support.client import Client, index_of
from support.home import PATIENCE
from support.waiting import until
from support.watching import Remote, Watch, picture_in

WHOLE = "style=position:fixed;inset:0;width:100%;height:100%"
BOXES = """<div id=row></div><script>
const boxes = [...Array(4)].map(() => row.appendChild(
  Object.assign(document.createElement('input'), {ariaLabel: 'Box', style: 'width:90px;height:90px'})));
boxes[0].oninput = () => {
  if (boxes[0].value.length < 4) return;
  [...boxes[0].value].forEach((digit, at) => boxes[at].value = digit);
  hit('filled');
};</script>"""


def test_the_agent_reads_nothing_until_it_is_given_back(shared_home, worker, remote, site):
    worker.open(site.page(f'<input aria-label=Answer {WHOLE} oninput="document.title = value; hit(value)">'))
    remote.look()
    remote.press("x")
    assert remote.wait_for(lambda: remote.problems) == ["the agent is in control. Take over first."]
    tab = remote.agent()["report"]["place"]["handle"]
    polling = worker.begin_js(
        "const seen = new Set(); for (;;) { const title = await tab.title(); seen.add(title); if (title == 'end') break }"
        "console.log([...seen].join())",
        timeout_ms=PATIENCE * 1000,
    )
    remote.agent(lambda agent: agent["report"]["steps"][-1]["name"] == "tab.info")
    remote.take_over()
    remote.click(50, 50)
    remote.press(*"en")
    until(lambda: "en" in site.all_hits())
    with closing(Client(shared_home, CU_POLICY="auto")) as other:
        assert "the user is working in tab" in other.js_error(f"await cua.getTab('{tab}')")
        listed = other.js(
            f"console.log(JSON.stringify((await cua.listTabs({{emit: false}})).find(t => t.id == '{tab}')))"
        )
        assert site.origin in listed and "title" not in listed
    remote.press("d")
    remote.order("give")
    assert worker.result(polling).text.endswith("Test page,end")
    assert site.all_hits() == ["e", "en", "end"]


def test_a_popup_its_dialog_and_a_row_of_boxes_are_the_persons_too(worker, remote, site, other_site):
    asks = "const pin = prompt('PIN?'); hit(pin); window.close()"
    popup = other_site.page(f'<button {WHOLE};background:#000 onclick="{asks}">Go</button>')
    opener = site.page(
        f"{BOXES}<button style=width:100%;height:400px onclick=\"window.open('{popup}')\">Sign in</button>"
    )
    worker.open(opener)
    remote.look()
    remote.take_over()
    remote.click(300, 300)
    remote.wait_for(
        lambda: remote.frame["picture"] and picture_in(remote.frame["picture"]).getpixel((99, 99))[0] < 50
    )
    assert remote.frame["caption"] == popup
    remote.click(100, 100)
    assert remote.wait_for(lambda: remote.frame["dialog"]) == {"type": "prompt", "message": "PIN?"}
    remote.do("answer", accept=True, text="8642")
    assert other_site.next_hit() == "8642"
    remote.wait_for(lambda: remote.frame["caption"] == opener and remote.frame["picture"])
    remote.click(50, 50)
    remote.do("text", text="9753")
    assert site.next_hit() == "filled"
    remote.give_back()
    assert worker.js("await tab.getAXState({disableDiffing: true})").count("Box, Value: ••••") == 4


def test_a_take_over_is_saved_as_a_question_and_what_a_form_sent_is_masked(shared_home, worker, remote, site):
    site.page("<body onload=hit('loaded')><button onclick=hit(location.search)>Go</button>", "/next")
    start = site.page(f"<form action=/next><input name=digits aria-label=Digits {WHOLE}></form>")

    def enter(digits):
        remote.take_over()
        remote.do("mouse", step="down", x=0.5, y=0.5)
        remote.do("mouse", step="up", x=0.5, y=0.5)
        remote.do("text", text=digits)
        remote.press("Enter")
        assert site.next_hit() == "loaded"

    worker.open(start)
    enter("817345")
    remote.give_back()
    results = worker.js("await tab.click('Go'); await cua.flows.save('code'); console.log(await tab.url())")
    assert (shared_home.cu_home / "flows/code.js").read_text().splitlines()[-3:] == [
        f'const tab = await cua.createBrowserTab("chrome", "{start}", {{emit: false}});',
        'await cua.askUser("Please do what you did here when this flow was recorded", tab);',
        'await tab.click("Go");',
    ]
    assert site.next_hit() == "?digits=817345"
    running = worker.begin_js("await cua.flows.run('code')")
    question = worker.next_question()
    remote.agent(lambda agent: agent["report"]["request"] and agent["report"]["is_handed_over"])
    enter("902")
    worker.decide(question, "session")
    results += worker.result(running).text
    assert site.all_hits() == ["?digits=902"] and "/next?digits=[masked]" in results
    assert "digits=817345" not in results and "digits=902" not in results


def test_what_a_person_sent_to_a_new_tab_stays_out_of_a_flow(worker, remote, site):
    site.page("<body onload=hit('loaded')><button>Go</button>", "/next")
    worker.open(site.page(f"<form action=/next target=_blank><input name=digits {WHOLE}></form>"))
    remote.look()
    remote.take_over()
    remote.click(50, 50)
    remote.do("text", text="550123")
    remote.press("Enter")
    assert site.next_hit() == "loaded"
    remote.give_back()
    saved = worker.js(f"""const found = (await cua.listTabs()).find(each => each.url.startsWith('{site.origin}/next'))
        await (await cua.getTab(found.id)).click('Go'); await cua.flows.save('beside')""")
    assert 'tab2.click("Go")' in saved and "digits=[masked]" in saved and "digits=550123" not in saved


def test_pictures_leave_the_page_as_it_is_and_go_on_at_a_dialog(worker, remote, site):
    moving = "<style>@keyframes fade { to { background: #00f } } html { background: #f00; animation: fade 99s }</style>"
    worker.open(site.page(f"{moving}<button onclick=\"hit(innerWidth); confirm('Sure?')\">Go</button>"))
    worker.js("await tab.playwright.setViewportSize({width: 500, height: 400})")
    first = remote.look() and remote.frame["picture"]
    remote.wait_for(lambda: remote.frame["picture"] not in (None, first))
    worker.call("js", {"code": "await tab.click('Go')"})
    assert site.next_hit() == "500"
    assert remote.wait_for(lambda: remote.frame["dialog"])["message"] == "Sure?"
    worker.js("await (await tab.getJsDialog()).dismiss(); await tab.close()")


def test_the_agent_goes_on_when_cu_watch_dies(shared_home, worker, site):
    worker.open(site.page("Still here"))
    watch = Watch(shared_home)
    with closing(Remote(watch, worker)) as remote:
        remote.take_over()
        waiting = worker.begin_js("await tab.find('Still')")
        watch.process.kill()
        assert "Still here" in worker.result(waiting).text
    watch.close()


def test_ask_user_waits_for_done_with_its_clock_stopped(shared_home, worker, remote, site):
    worker.open(site.page(f"<input aria-label=Digits {WHOLE} oninput=hit(value)>"))
    code = """const outlastingTheLimit = new Promise(done => setTimeout(done, 3100)).then(() => tab.title());
        await Promise.all([cua.askUser('Enter the "code"\\nDone', tab), outlastingTheLimit])"""
    asking = worker.begin_js(code, timeout_ms=3000, title="Not this")
    question = worker.next_question()
    first, second = question["params"]["message"].splitlines()
    assert (
        first.startswith(f"The agent needs you in {site.origin}.") and " watch` and choose Take over" in first
    )
    assert second == "The agent says: \"Enter the 'code' Done\""
    assert question["params"]["requestedSchema"]["properties"]["decision"]["enumNames"] == ["Cancel", "Done"]
    remote.look()
    remote.take_over()
    remote.click(50, 50)
    remote.do("text", text="246801")
    until(lambda: "246801" in site.all_hits())
    remote.agent(lambda agent: agent["report"]["steps"][-1]["name"] == "tab.info")
    worker.decide(question, "session")
    result = worker.result(asking)
    assert not result.is_error and "Digits, Value: ••••" in result.text and "246801" not in result.text
    remote.agent(lambda agent: agent["control"] == "agent")

    worker.answer = "deny"  # Done was not stored, and neither is Cancel.
    for _ in range(2):
        assert "The user cancelled" in worker.js_error("await cua.askUser('Again')")
    assert len(worker.asked) == 3 and "is yours again" in worker.js("await tab.title()")
    log = [json.loads(line) for line in shared_home.cu("log", "--json").stdout.splitlines()]
    own = [each for each in log if each["pid"] == worker.process.pid and each["kind"] == "handover"]
    assert [each["outcome"] for each in own] == ["done", "cancel", "cancel"]
    assert "Again" not in json.dumps(log)


def test_ask_user_fails_when_there_is_nobody_or_nothing(shared_home, site):
    with closing(Client(shared_home, CU_POLICY="auto")) as alone:
        assert "needs a tab or an app" in alone.js_error("await cua.askUser('Sign in')")
        page = alone.open(site.page("<button onclick=hit(1)>Go</button>"))
        assert "bad message" in alone.js_error("await cua.askUser(' ', tab)")
        assert "tab nothing is not open" in alone.js_error("await cua.askUser('Sign in', 'nothing')")
        assert "Nobody could be asked" in alone.js_error("await cua.askUser('Sign in', tab)")
        assert "<= 300" in alone.js_error("await cua.askUser('x'.repeat(301), tab)")
        after = alone.js(f"await tab.click({index_of(page, 'button Go')}); await cua.flows.save('alone')")
        assert site.next_hit() == "1" and "handed" not in after and "askUser" not in after
    with closing(Client(shared_home, elicits=True, CU_POLICY="safe")) as unasked:
        unasked.open("about:blank")
        assert 'policy = "safe"' in unasked.js_error("await cua.askUser('Sign in')") and not unasked.asked
        assert "handed" not in unasked.js("await tab.title()")


def test_the_watch_page_is_never_an_agents_target(watch, worker, site):
    def redirect(request):
        request.reply("", 302, {"Location": watch.url})

    tunnelled = site.page("Another machine's agents", "/cu-watch/")
    for url in (watch.url, f"http://localhost:{watch.port}/other", site.page(redirect), tunnelled):
        assert "never a target" in worker.js_error(f"await cua.createBrowserTab('chrome', '{url}')")
    worker.open("about:blank")
    assert "never a target" in worker.js_error(f"await tab.goto('{tunnelled}'); await tab.getAXState()")


def test_the_token_the_host_and_the_origin_are_checked(watch, remote):
    def get(**headers):
        with closing(http.client.HTTPConnection("127.0.0.1", watch.port)) as connection:
            connection.request("GET", "/cu-watch/", headers=headers)
            return connection.getresponse().status

    assert [get(), get(Host="localhost:9999", Origin="http://localhost:9999")] == [200, 200]
    assert [
        get(Host=f"evil.example:{watch.port}"),
        get(Origin="http://localhost:9999"),
        get(Origin="null"),
    ] == [403] * 3
    address = f"ws://127.0.0.1:{watch.port}/cu-watch/socket"
    with pytest.raises(InvalidStatus), connect(address, origin="http://evil.example", proxy=None):
        pass
    for wrong in ("", watch.token[:-1], b"\xff", "é"):
        with connect(address, proxy=None) as socket, pytest.raises(ConnectionClosed, match="4401"):
            socket.send(wrong)
            socket.recv(PATIENCE)
    for bad in ("[", '{"type": "allow", "agent": "1"}', '{"type": "take", "agent": "../1"}'):
        remote.socket.send(bad)
    remote.wait_for(lambda: len(remote.problems) == 3)
    assert "did not understand" in remote.problems[1] and remote.problems[2] == "that agent has ended"
