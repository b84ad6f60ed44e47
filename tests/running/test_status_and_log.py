import json
import os
import subprocess
import sys
import time

from cu_core import activity
from support.client import Client
from support.home import CU
from support.waiting import until


def test_status_shows_settings_with_their_sources(home):
    home.configure('policy = "safe"\n')
    report = json.loads(home.cu("status", "--json", CU_PROMPTS="dialog").stdout)
    assert report["runtime"]["runtime"] == "builtin" and report["runtime"]["reason"].startswith("auto")
    assert report["settings"]["policy"] == {"value": "safe", "source": "config.toml"}
    assert report["settings"]["prompts"] == {"value": "dialog", "source": "CU_PROMPTS"}
    assert report["settings"]["audio"] == {"value": False, "source": "default"}


def test_status_shows_what_a_session_holds_and_waits_for_even_with_a_broken_config(home, site, other_site):
    home.cu("sites", "allow", site.origin, "--unattended")
    client = Client(home, "--harness", "claude-code", elicits=True)
    client.open(site.page("Hello"))
    tab = client.js("tab.id")
    client.js("await (await cua.createBrowserTab('chrome', await tab.url())).close()")
    client.begin_js(f"await tab.goto('{other_site.origin}')")
    client.next_question()
    home.configure("policy =")
    done = home.cu("status")
    assert done.returncode == 1 and "not valid TOML" in done.stderr
    for line in (
        "claude-code (relay",
        "running a call",
        f"tab {tab} ({site.origin})",
        f"to use {other_site.origin}?",
    ):
        assert line in done.stdout
    assert done.stdout.count("  tab ") == 1


def test_the_log_is_a_private_timeline_without_content(home, site):
    client = Client(home, elicits=True)
    client.answer = "session"
    client.open(
        site.page("<title>Private title</title><input> Private text", "/private-path") + "?private=query"
    )
    client.js("await tab.typeText(1, 'private typing'); await tab.getScreenshot() // private code")
    client.js_error("await tab.setValue(99, 'private value')")
    client.close()
    entries = [json.loads(line) for line in home.cu("log", "--json").stdout.splitlines()]
    assert [(each["kind"], each.get("outcome")) for each in entries if each["event"] != "call"] == [
        ("started", None),
        ("started", None),
        ("site", "session"),
        ("cua.createBrowserTab", "ok"),
        ("tab.typeText", "ok"),
        ("tab.getScreenshot", "ok"),
        ("tab.setValue", "failed"),
        ("ended", "shutdown"),
        ("ended", None),
    ]
    assert all(
        each["target"] == site.origin and each["ms"] >= 0 for each in entries if each["event"] == "operation"
    )
    [file] = (home.cu_home / "state/log").glob("activity*")
    assert "private" not in file.read_text().lower() and file.stat().st_mode & 0o777 == 0o600
    assert f"tab.typeText          {site.origin}" in home.cu("log").stdout


def test_the_log_is_bounded_and_can_be_followed_across_a_rotation(home):
    client = Client(home)
    client.js("1")
    folder, printed = home.cu_home / "state/log", home.path / "printed"
    with printed.open("w") as output:
        following = subprocess.Popen([CU, "log", "--follow"], env=home.env, stdout=output)
    for calls in (1, 2):
        # Windows cannot replace the older file until the follower has left it.
        until(lambda calls=calls: printed.read_text().count("call js") == calls)
        with open(folder / "activity.jsonl", "a") as log:
            log.write(" " * activity.MAX_FILE_BYTES + "\n")
        client.js("1")
    client.close()
    until(lambda: "session ended" in printed.read_text())
    following.terminate()
    assert sorted(path.name for path in folder.glob("activity*")) == ["activity.1.jsonl", "activity.jsonl"]
    assert (folder / "activity.jsonl").stat().st_size < 2000


def test_saved_files_expire(home):
    old = home.write("cu/state/screenshots/20260101-120000-0a1b2c.jpeg", "x")
    new = home.write("cu/state/audio/20260101-120000-3d4e5f.wav", "x")
    os.utime(old, (0, time.time() - 8 * 86400))
    Client(home).js("1")
    assert new.exists() and not old.exists()


def test_a_long_name_in_the_log_stays_apart_from_its_target(home):
    record = "from cu_core import log_activity; log_activity('operation', 'playwright.setViewportSize', outcome='ok')"
    assert home.run(sys.executable, "-c", record).returncode == 0
    assert home.cu("log").stdout.split()[-2:] == ["playwright.setViewportSize", "ok"]


def test_the_log_gives_as_many_entries_as_are_asked_for(home):
    entries = [{"version": 1, "time": 0, "pid": 1, "event": "call", "kind": kind} for kind in "abc"]
    home.write("cu/state/log/activity.1.jsonl", "".join(f"{json.dumps(entry)}\n" for entry in entries))
    for count, expected in ((0, []), (2, entries[1:]), (10**30, entries)):
        done = home.cu("log", "--json", "-n", count)
        assert list(map(json.loads, done.stdout.splitlines())) == expected and done.stderr == ""
