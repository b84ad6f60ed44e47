"""The watch page, in a real browser."""

import json
import os
from contextlib import closing, suppress
from pathlib import Path

import pytest

from support.client import Client, index_of
from support.waiting import until
from support.watching import PersonsBrowser, Watch

USER, PASSWORD, CODE = "ada.l0velace", "Tr0ub4dor &é3", "739184"
FIELD = "style='position:fixed;left:0;width:100%;height:25%;top:{}%'"
SIGN_IN = f"""<body style=background:#f00><form action=/session method=post
 oninput="console.log(event.target.value); fetch('/typed/' + event.target.value, {{cache: 'no-store'}})">
<input name=user aria-label=User {FIELD.format(0)}><input name=password type=password aria-label=Password {FIELD.format(25)}>
<button hidden></button></form>"""
SECOND_STEP = f"""<input id=code aria-label=Digits autofocus oninput=hit(value) {FIELD.format(0)}>
<button {FIELD.format(25)} onclick="fetch('/submit', {{method: 'POST', body: 'code=' + code.value}})
 .then(() => document.body.append('Balance: 42'))">Show balance</button>"""
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture(scope="module")
def person():
    with closing(PersonsBrowser()) as browser:
        yield browser


def is_coloured(picture, channel):
    pixel = picture.getpixel((picture.width // 2, picture.height - 20))
    return [shade > 128 for shade in pixel] == [each == channel for each in "rgb"]


def test_a_person_signs_in_for_a_headless_agent_that_never_learns_the_password(
    shared_home, watch, worker, person, site
):
    def sign_in(request):
        site.submitted.append(request.body.decode())
        request.reply(
            f"<!doctype html><body style=background:#00f><script>hit = t => fetch('/hit?' + t)</script>{SECOND_STEP}"
        )

    site.page(sign_in, "/session")
    results = [worker.open(site.page("<body style=background:#0f0>Welcome"), title="Check the balance")]
    person.open(watch.url)
    person.wait_for("Check the balance")
    until(lambda: is_coloured(person.picture(), "g"))
    results.append(worker.js(f"await tab.goto('{site.page(SIGN_IN)}')"))
    until(lambda: is_coloured(person.picture(), "r"))
    person.wait_for("Go to an address")

    person.click(".control")
    person.wait_for("You have control")
    waiting = worker.begin_js("await tab.getAXState({disableDiffing: true})")
    until(lambda: person.value("document.querySelector('.steps li').dataset.outcome") == "running")
    person.click(".picture", 0.5, 0.1)
    person.press(*USER, "Tab")
    person.paste(PASSWORD)
    person.press("Enter")
    until(lambda: is_coloured(person.picture(), "b"))
    person.click(".picture", 0.5, 0.1)
    person.press(*CODE)
    until(lambda: CODE in site.all_hits())
    assert site.submitted == ["user=ada.l0velace&password=Tr0ub4dor+%26%C3%A93"]
    person.press("Escape", modifiers=8)
    person.press("Enter")  # The focus is now on Give back.

    results.append(page := worker.result(waiting).text)
    assert "is yours again. It may have changed" in page and "Digits, Value: ••••" in page
    results.append(
        worker.js(
            f"await tab.click({index_of(page, 'button Show balance')}); await tab.playwright.getByText('Balance:').waitFor()"
        )
    )
    assert "Balance: 42" in results[-1] and site.submitted[-1] == {"code": CODE}
    reads = (
        "[await tab.dev.logs(), await tab.dev.network(), await tab.playwright.locator('#code').inputValue()]"
    )
    results.append(worker.js(f"console.log(JSON.stringify({reads}))"))
    assert "/submit" in results[-1], "the log has not started again"
    results.append(worker.js("await tab.back(); await tab.getAXState({disableDiffing: true})"))
    assert "textbox User" in results[-1]
    assert "takeover" in shared_home.cu("log").stdout

    assert shared_home.cu("browser", "stop").returncode == 0  # So that the profile is on disk.
    for secret in (USER, PASSWORD, "Tr0ub4dor", CODE):
        assert secret not in json.dumps(results, ensure_ascii=False) + worker.stderr()
    for folder, _, names in os.walk(shared_home.path):
        for path in filter(Path.is_file, map(Path(folder).joinpath, names)):
            with suppress(FileNotFoundError):  # The service removes its own as it ends.
                data = path.read_bytes()
                assert not any("Tr0ub4dor".encode(each) in data for each in ("utf-8", "utf-16-le")), path


def test_what_pages_and_agents_write_stays_text_and_stop_stops_only_its_agent(
    shared_home, watch, worker, person, site
):
    person.open(watch.url)
    person.wait_for("No agent is using the computer")
    page = worker.open(site.page(f"<button>{MARKUP.replace('<', '&lt;')}</button>"))
    code = f"await tab.click({index_of(page, 'button')}); await cua.askUser({json.dumps('Say ' + MARKUP)})"
    asking = worker.begin_js(code, title=f"Do {MARKUP}")
    for words in (f"Do {MARKUP}", f"Say {MARKUP}", f"button {MARKUP}"):
        person.wait_for(words)
    assert person.value("document.querySelectorAll('b, [onerror]').length") == 0
    assert person.value("document.title") == "Needs you · cu watch"
    person.resize(360, 740)
    assert person.value("document.documentElement.scrollWidth") == 360
    person.resize(1440, 900)

    with closing(Client(shared_home, elicits=True)) as other:
        opening = other.begin_js(f"await cua.createBrowserTab('chrome', '{site.page('Second')}')")
        person.wait_for(f"Allow the agent to use {site.origin}?")
        person.click(".card .stop")
        assert "The user stopped" in worker.result(asking).text
        person.wait_for("cu resume")
        other.decide(other.next_question(), "session")
        assert "Second" in other.result(opening).text


def test_the_page_says_when_it_has_no_token_or_no_server(home, person):
    watch = Watch(home)
    person.open(watch.url.replace(watch.token, "guess"))
    person.wait_for("This page needs its token")
    person.open(watch.url)
    person.wait_for("No agent is using the computer")
    assert watch.token not in person.value("location.href")
    watch.close()
    person.wait_for("This page keeps trying")
