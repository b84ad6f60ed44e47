"""`runtime = "command"`."""

import json
import signal

import pytest

from support.client import Client, index_of
from support.home import CU, Home
from support.site import FORM
from support.sshd import Sshd
from support.waiting import until


def use_command(home, *words):
    home.configure(f'runtime = "command"\nruntime_command = {json.dumps(list(map(str, words)))}')


@pytest.fixture
def remote():
    home = Home()
    home.sshd = Sshd(home)
    yield home
    home.sshd.close()
    home.close()


def test_a_browser_is_driven_through_ssh_and_approvals_are_asked_here(home, remote, site, other_site):
    use_command(home, *remote.sshd.ssh, CU, "runtime")
    client = Client(home, elicits=True)
    client.answer = "always"
    tree = client.open(site.page(FORM))
    client.js(
        f"""await tab.setValue({index_of(tree, "textbox Name")}, 'Ada')
        await tab.click({index_of(tree, "button Submit")})"""
    )
    assert until(lambda: site.submitted) == [{"name": "Ada", "colour": "r"}]
    assert client.call("js", {"code": "await tab.getScreenshot()"}).images[0].startswith(b"\xff\xd8")
    client.answer = "deny"
    assert "not approved" in client.js_error(f"await tab.goto('{other_site.origin}')")
    assert not other_site.requests
    assert site.origin in home.cu("sites").stdout and site.origin not in remote.cu("sites").stdout
    assert remote.processes("--user-data-dir") and not home.processes("--user-data-dir")
    client.close()
    until(lambda: not remote.processes("runtime"))


def test_a_refused_login_is_reported_in_ssh_s_own_words(home, remote):
    use_command(home, *remote.sshd.ssh, CU, "runtime")
    remote.write("ssh/user.pub", "")
    assert "Permission denied" in Client(home).js_error("1")
    done = home.cu("doctor")
    assert done.returncode == 1 and "Permission denied" in done.stdout


def test_a_missing_or_mistyped_command_says_how_to_set_it(home):
    client = Client(home, CU_RUNTIME="command")
    assert "runtime_command is not set" in client.js_error("1")
    use_command(home, "ssh vm cu runtime")
    assert "one word to an item" in client.js_error("1")


def test_the_command_gets_the_ssh_agent_and_no_api_key(home):
    use_command(home, "sh", "-c", f"env >~/seen; echo Welcome; exec {CU} runtime")
    assert (
        Client(home, SSH_AUTH_SOCK=str(home.path / "agent"), ANTHROPIC_API_KEY="s3cret").js("6 * 7") == "42"
    )
    seen = (home.path / "seen").read_text()
    assert "SSH_AUTH_SOCK" in seen and "s3cret" not in seen


def test_a_frozen_runtime_fails_the_call_and_a_slow_one_does_not(home):
    use_command(home, CU, "runtime")
    frozen = Client(home)
    frozen.js("1")
    [runtime] = home.processes("cu runtime")
    slow = Client(home)
    waiting = slow.begin_js("await new Promise(done => setTimeout(done, 17000))")
    runtime.send_signal(signal.SIGSTOP)
    assert "had stopped answering" in frozen.js_error("2")
    assert frozen.js("3") == "3" and not slow.result(waiting).is_error


def test_the_command_can_come_from_its_variable(home):
    assert Client(home, CU_RUNTIME="command", CU_RUNTIME_COMMAND=f"{CU},runtime").js("6 * 7") == "42"
