"""Links that other apps send to cu's browser.

Chrome opens a link from macOS with the code that opens one from a second start on its profile, which is how they come here.
"""

import os
from contextlib import closing

import pytest

from cu_core.browser.chromium import mac_launch
from cu_core.browser.chromium.locate import find_browser
from support.client import Client, index_of
from support.waiting import until
from support.xvfb import Screen

# Only the choice of browser is told that this is a Mac, and a script takes the place of `open`.
ON_A_MAC = """
import types
from cu_core.browser.chromium import options
options.sys = types.SimpleNamespace(platform="darwin")
options.link_opener = lambda program: ({opener!r},)
"""


class Mac:
    def __init__(self, home):
        self.home, self.screen = home, Screen(home)
        self.opener = home.write("open", '#!/bin/sh\necho "$@" >>"$0.log"\n')
        self.opener.chmod(0o755)
        home.write("site/sitecustomize.py", ON_A_MAC.format(opener=str(self.opener)))
        variables = {"CU_CHROME_SANDBOX": "off", "DISPLAY": self.screen.display}
        started = home.cu("browser", "start", PYTHONPATH=str(home.path / "site"), **variables)
        assert started.returncode == 0, started.stderr
        self.agent = Client(home, CU_POLICY="auto", **variables)

    def send(self, link):
        profile = f"--user-data-dir={self.home.cu_home}/state/browser-profile"
        self.screen.run(find_browser(None), "--no-sandbox", profile, link)

    def passed_on(self):
        log = self.opener.with_suffix(".log")
        return log.read_text().split() if log.exists() else []

    def close(self):
        self.agent.close()


@pytest.fixture
def mac(home):
    with closing(Mac(home)) as mac:
        yield mac


def test_a_link_from_another_app_goes_to_the_user_s_browser_unopened_and_a_page_s_never_does(mac, site):
    clicked, opened = (site.page(f"<script>hit('{name}')</script>") for name in ("clicked", "opened"))
    tree = mac.agent.open(
        site.page(
            f"<a rel=noreferrer href={clicked}>Link</a><button onclick=\"open('{opened}', '', 'noreferrer')\">Go</button>"
        )
    )
    mac.agent.js(f"await tab.click({index_of(tree, 'link Link')}, {{key: 'ctrl'}})")
    assert site.next_hit() == "clicked"
    mac.agent.js(f"await tab.click({index_of(tree, 'button Go')})")
    assert site.next_hit() == "opened"

    links = [site.page("", "/sign-in") + "?code=a%20b#once", mac.home.write("note.html", "").as_uri()]
    for count, link in enumerate(links, 1):
        mac.send(link)
        until(lambda count=count: len(mac.passed_on()) == count, mac.passed_on)
    until(lambda: mac.agent.js("(await cua.listTabs({emit: false})).length") == "3")
    assert mac.passed_on() == links and not any("sign-in" in each for each in site.requests)


def test_a_link_that_cannot_be_passed_on_still_opens(mac, site):
    mac.opener.write_text("#!/bin/sh\nexit 1\n")
    mac.agent.open(site.page(""))
    mac.send(site.page("<script>hit('shown')</script>"))
    assert site.next_hit() == "shown"


def test_the_user_s_copy_is_started_as_a_new_process_of_the_same_bundle(tmp_path):
    def opener(name):
        return mac_launch.link_opener(os.path.join(tmp_path, f"{name}.app/Contents/MacOS/{name}"))

    assert opener("Google Chrome") == ("/usr/bin/open", "-n", "-a", f"{tmp_path}/Google Chrome.app", "--args")
    assert opener(mac_launch.FOR_TESTING) == mac_launch.link_opener("/bin/sh") == ()
