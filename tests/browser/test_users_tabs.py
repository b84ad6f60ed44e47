# ruff: noqa: E501 (each page is one string)
"""Tabs of the user's own Chrome: those that sleep, and what is left when an agent has done."""

import itertools
import json

import pytest
from websockets.sync.client import connect

from cu_core.browser.chromium.locate import find_browser
from support.browser_cli import BrowserCli
from support.client import Client, index_of
from support.home import PATIENCE
from support.site import FORM
from support.waiting import until
from support.xvfb import Screen

PUT_TO_SLEEP = """import('chrome://discards/discards.js').then(async module => {
  const tabs = module.getOrCreateDetailsProvider();
  const {id} = (await tabs.getTabDiscardsInfo()).infos.find(each => each.tabUrl === %s);
  await tabs.%s;
  return true })"""


class Person:
    """Uses the browser through a connection of the test's own, as its user would by hand."""

    def __init__(self, socket):
        self._socket, self._numbers = socket, itertools.count(1)

    def call(self, method, session=None, **params):
        number, address = next(self._numbers), {"sessionId": session} if session else {}
        self._socket.send(json.dumps({"id": number, "method": method, "params": params, **address}))
        while (reply := json.loads(self._socket.recv(PATIENCE))).get("id") != number:
            pass
        return reply.get("result", {})

    def run(self, url, code):
        def attempt():
            pages = self.call("Target.getTargets")["targetInfos"]
            target = next((each["targetId"] for each in pages if each["url"] == url), "")
            session = self.call("Target.attachToTarget", targetId=target, flatten=True).get("sessionId")
            reply = self.call(
                "Runtime.evaluate", session, expression=code, awaitPromise=True, userGesture=True
            )
            self.call("Target.detachFromTarget", sessionId=session)
            return reply.get("result", {}).get("value")

        return until(attempt)

    def open(self, url):
        self.call("Target.createTarget", url=url, background=True)
        self.run(url, "document.title && document.readyState === 'complete'")


@pytest.fixture(scope="module")
def person(shared_home):
    state = shared_home.write(".config/chromium/Local State", json.dumps({"internal_only_uis_enabled": True}))
    flags = "--no-sandbox --no-first-run --password-store=basic --disable-background-networking --disable-component-update --remote-debugging-port=0"
    Screen(shared_home).start(
        find_browser(None), f"--user-data-dir={state.parent}", *flags.split(), "about:blank"
    )
    announced = state.with_name("DevToolsActivePort")
    port, path = until(lambda: announced.exists() and announced.read_text().split())
    BrowserCli(shared_home)("attach")
    with connect(f"ws://127.0.0.1:{port}{path}", proxy=None) as socket:
        yield Person(socket)


def put_to_sleep(person, url, how):
    person.open("chrome://discards/")
    person.run("chrome://discards/", PUT_TO_SLEEP % (json.dumps(url), how))


@pytest.mark.parametrize("how, was_discarded", [("discardById(id, 1)", "true"), ("freezeById(id)", "false")])
def test_a_sleeping_tab_wakes_where_it_is(person, agent, site, how, was_discarded):
    page = site.page("<script>hit('loaded')</script><button onclick=hit(document.wasDiscarded)>Go</button>")
    person.open(page)
    put_to_sleep(person, page, how)
    assert page in agent.js("await cua.listTabs()") and site.all_hits() == ["loaded"]
    tree = agent.js(f"var tab = await cua.getTab({{url: '{page}'}})")
    agent.js(f"await tab.click({index_of(tree, 'button Go')})")
    assert (
        site.all_hits()[-1] == was_discarded
        and agent.call("js", {"code": "await tab.getScreenshot()"}).images
    )
    tabs = person.call("Target.getTargets", filter=[{"type": "tab"}])["targetInfos"]
    assert [each["url"] for each in tabs if each["embedderData"]["tabActive"]] == ["about:blank"]


def test_waking_sends_no_form_again_and_waits_for_approval(person, agent, shared_home, site):
    form, result = site.page(FORM), f"{site.origin}/submit"
    person.open(form)
    person.run(form, "document.forms[0].submit(), true")
    person.run(result, "document.querySelector('h1')?.innerText === 'Thank you'")
    put_to_sleep(person, result, "discardById(id, 1)")
    stranger, requests = Client(shared_home), len(site.requests)
    assert "not approved" in stranger.js_error(f"await cua.getTab({{url: '{site.origin}'}})")
    stranger.close()
    assert len(site.requests) == requests
    seen = agent.call("js", {"code": f"await cua.getTab({{url: '{result}'}})"}).text
    assert ("Thank you" in seen or "answer to a form" in seen) and len(site.submitted) == 1, seen


@pytest.mark.parametrize("ending", ["the turn ends", "cu disconnects"])
def test_the_real_dialogs_are_back_when_the_agent_has_done(person, shared_home, site, ending):
    page = site.page(
        "<script>ask = () => Promise.race([navigator.serial.requestPort().catch(error => error.message), new Promise(done => setTimeout(done, 300, 'asking'))])</script><button onclick=ask().then(hit)>Ask</button>"
    )
    agent = Client(shared_home, CU_POLICY="auto")
    agent.js(f"await tab.click({index_of(agent.open(page), 'button Ask')})")
    assert site.next_hit() == "The request was cancelled."
    if ending == "cu disconnects":
        BrowserCli(shared_home)("stop")
    agent.close()
    person.run(page, "ask().then(outcome => outcome !== 'The request was cancelled.')")
    person.run(page, "window.old = true, location.reload(), true")
    assert (
        person.run(page, "!window.old && window.ask && print.toString()")
        == "function print() { [native code] }"
    )
