"""Watching and taking over a window on the private desktop, through an SSH tunnel."""

import socket
import subprocess
import sys
from contextlib import closing

import pytest

from support.client import Client
from support.desktop import CANVAS, Desk
from support.sshd import Sshd
from support.waiting import until
from support.watching import Remote


@pytest.fixture(scope="module")
def desk(shared_home):
    with closing(Desk(shared_home)) as private:
        yield private


@pytest.fixture
def far_person(home, watch, worker):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with closing(Sshd(home)) as sshd:
        command = [*sshd.ssh[:-1], "-N", "-L", f"127.0.0.1:{port}:127.0.0.1:{watch.port}", sshd.ssh[-1]]
        tunnel = subprocess.Popen(command, env=home.env, stderr=subprocess.DEVNULL)

        def is_open():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        until(is_open)
        with closing(Remote(watch, worker, port)) as person:
            yield person
        tunnel.terminate()
        tunnel.wait()


def test_a_person_far_away_fills_in_a_window_and_the_agent_sees_only_dots(
    shared_home, desk, worker, far_person
):
    app = desk.open(sys.executable, CANVAS.with_name("gtk3_form.py")).bind(worker, "More")
    asking = worker.begin_js("await cua.askUser('Enter the code', app)")
    question = worker.next_question()
    assert "cu watch`" in question["params"]["message"]
    assert far_person.look().size == (600, 200)
    far_person.take_over()
    with closing(Client(shared_home, CU_POLICY="auto")) as other:
        assert "the user is working in" in other.js_error(f"await cua.getApp({{windowId: {app.window}}})")
    far_person.click(300, 15)
    far_person.press(*"4X7", "Backspace")
    far_person.do("text", text="é915")
    far_person.order("give")
    far_person.agent(lambda agent: agent["control"] == "agent")
    assert far_person.problems == []
    worker.decide(question, "session")
    result = worker.result(asking).text
    assert "••••" in result and "é915" not in result + worker.js("await app.getText(); await app.find('91')")
    with closing(Client(shared_home, CU_POLICY="auto")) as other:  # It has not been told what to mask.
        assert "4Xé915" in other.js(f"await cua.getApp({{windowId: {app.window}}})")
    assert not desk.held()


def test_a_window_that_shows_the_watch_page_is_never_a_target(desk, worker):
    window = desk.canvas("Agents · cu watch - Firefox").window
    assert "it shows cu's watch page" in worker.js_error(f"await cua.getApp({{windowId: {window}}})")
