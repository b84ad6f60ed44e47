"""What `upload` tells of a path before it is approved, and the files that it never sends."""

import os

import pytest

from cu_core.approvals.kinds import build_request
from cu_core.contract.approval import upload_target
from support.browser_cli import BrowserCli
from support.client import Client, index_of

FIELD = "<input type=file multiple aria-label=File onchange='files[0].text().then(text => { value = null; hit(text) })'>"


@pytest.fixture
def asked(shared_home, site):
    """An agent on an allowed page with a file field, whose index is in `field`."""
    client = Client(shared_home, elicits=True)
    client.answer = "session"
    client.js(f"var field = {index_of(client.open(site.page(FIELD)), 'button')}")
    client.answer, client.asked = "deny", []
    yield client
    client.js("await tab.close()")
    client.close()


def link(home, name, target):
    (path := home.project / name).symlink_to(target)
    return path


@pytest.fixture(scope="module")
def paths(shared_home):
    """A path of each kind that an agent might want to tell apart."""
    home = shared_home
    home.write("hidden/profile/prefs.js", "")
    cookies = home.write("hidden/profile/cookies.sqlite", "")
    targets = [
        home.write("hidden/diary.txt", "diary"),
        cookies,
        home.path / "hidden/gone",
        "loop",
        b"hidden\xff",
    ]
    names = ("to-file", "to-profile", "dangling", "loop", "odd")
    links = [link(home, name, os.fsdecode(target)) for name, target in zip(names, targets, strict=True)]
    return [home.write("project/plain.txt", "plain"), home.project / "missing", home.project, *links]


def test_every_refusal_reads_the_same(asked, paths, site):
    errors = {asked.js_error(f"await tab.upload(field, '{path}')") for path in paths}
    assert len(errors) == 1 and "not approved: upload" in min(errors) and "hidden" not in min(errors), errors
    assert len(asked.asked) == len(paths) and "hidden/diary.txt to" in asked.asked[3]["message"]
    assert "never uploads" in asked.asked[4]["message"] and not site.all_hits()
    asked.js("await tab.goto('about:blank')")
    assert len({asked.js_error(f"await tab.upload(null, '{path}')") for path in paths}) == 1


def test_a_command_that_cannot_ask_tells_nothing_either(shared_home, paths, site):
    trusted, stranger = BrowserCli(shared_home, CU_POLICY="auto"), BrowserCli(shared_home)
    trusted("new-tab", site.page(FIELD))
    field = trusted.ref("File")
    assert len({stranger.error("upload", field, path) for path in paths[:4]}) == 1
    shared_home.cu("sites", "allow", site.origin, "--unattended")
    errors = {stranger.error("upload", field, path) for path in paths[:4]}
    assert len(errors) == 1 and "not approved: upload" in min(errors) and not site.all_hits()


def test_nothing_is_told_until_every_file_is_approved(asked, paths):
    asked.answer = None
    call = asked.begin_js(f"await tab.upload(field, ['{paths[1]}', '{paths[0]}'])")
    asked.decide(asked.next_question(), "session")
    asked.decide(asked.next_question(), "deny")
    assert "not approved: upload" in asked.result(call).text
    assert "No such file" in asked.js_error(f"await tab.upload(field, '{paths[1]}')")


def test_a_file_that_is_swapped_during_the_question_is_not_sent(asked, shared_home, site):
    photo, asked.answer = shared_home.write("project/swapped.jpg", "photo"), None
    call = asked.begin_js("await tab.upload(field, 'swapped.jpg')")
    question = asked.next_question()
    photo.unlink()
    photo.symlink_to(shared_home.write("hidden/other.txt", "other"))
    asked.decide(question, "session")
    assert "no longer leads to" in asked.result(call).text and not site.all_hits()


def test_own_state_and_profiles_are_never_sent(agent, shared_home, site):
    home = shared_home
    field = index_of(agent.open(site.page(FIELD)), "button")
    for name in (
        "a/Local State",
        "a/Profile 2/Preferences",
        "b/prefs.js",
        "b/key4.db",
        "cu/state/downloads/a",
    ):
        home.write(name, "x")
    own = home.write("cu/state/note.json", "x")
    names = ("cu/notes.toml", "a/Profile 2/Local Storage/1.log", "b/storage/1", "Library/Safari/History.db")
    files = [own, *(home.write(name, "x") for name in names), home.write("dotfiles/cu.json", "x")]
    (home.cu_home / "linked.json").symlink_to(files[-1])
    files += [link(home, f"link{n}", file) for n, file in enumerate(files)]
    files += [
        link(home, "folder", home.cu_home) / "state/note.json",
        link(home, "../cu/state/downloads/b", own),
    ]
    os.link(own, home.project / "hard")
    for file in (*files, home.project / "hard", home.cu_home / "state/browser-profile/Default/Cookies"):
        assert "never uploads" in agent.js_error(f"await tab.upload({field}, '{file}')"), file
    assert not site.all_hits()
    for name in ("cu/state/downloads/Cookies", "cu/state/screenshots/a.png", "project/app/prefs.js"):
        agent.js(f"await tab.upload({field}, '{home.write(name, name)}')")
        assert site.next_hit() == name


def test_a_key_is_asked_about_with_its_own_warning(asked, shared_home, site):
    link(shared_home, "cat.jpg", shared_home.write(".ssh/work", "made up"))
    shared_home.write("project/notes.txt", "-----BEGIN OPENSSH PRIVATE KEY-----\nmade up")
    shared_home.write("project/cv.txt", "cv")
    asked.answer = "session"
    for name in ("cat.jpg", "notes.txt", "cv.txt"):
        asked.js(f"await tab.upload(field, '{name}')")
        assert site.next_hit()
    assert ["keys or passwords" in each["message"] for each in asked.asked] == [True, True, False]


def test_which_names_are_warned_of(tmp_path):
    def is_warned(name):
        return "keys" in build_request(upload_target("https://example.com", str(tmp_path / name))).warning

    keys = """.gnupg/pubring.kbx .aws/config .netrc app/.env app/.env.local prod.env a.PEM a.kdbx id_ed25519
        .local/share/keyrings/login.keyring .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json"""
    assert [name for name in keys.split() if not is_warned(name)] == []
    others = "environment.md .env.example keyboard.png author.json secret-santa.pdf ssh/notes.txt"
    assert [name for name in others.split() if is_warned(name)] == []
