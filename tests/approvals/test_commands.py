"""`cu apps`, `cu sites` and `cu cross-turn`."""

import json
import plistlib

import pytest

from cu_core import CuError
from cu_core.approvals.sites import parse_site
from support.asking import accepted, add_app, app, origin
from support.client import Client
from support.home import CU
from support.terminal import Terminal


def always(home, noun):
    return [row["id"] for row in json.loads(home.cu(noun, "--json").stdout)["always"]]


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("Example.com", "https://example.com"),
        (" example.com/ ", "https://example.com"),
        ("HTTPS://me:pw@Example.com:443/a?b#c", "https://example.com"),
        ("example.com/?next=http://other.test", "https://example.com"),
        ("http://example.com:8080/", "http://example.com:8080"),
        ("example.com:8443", "https://example.com:8443"),
        ("localhost:3000", "http://localhost:3000"),
        ("Bücher.de", "https://xn--bcher-kva.de"),
        ("col·legi.cat", "https://xn--collegi-xma.cat"),
        ("i❤.ws", "https://xn--i-7iq.ws"),
        ("例え。テスト", "https://xn--r8jz45g.xn--zckzah"),
        ("\u200ba.example", "https://a.example"),
        ("*.Example.com", "https://*.example.com"),
        ("http://*.example.com/", "http://*.example.com"),
        ("*.localhost:3000", "http://*.localhost:3000"),
        ("[::1]:8080", "http://[::1]:8080"),
    ],
)
def test_sites_as_people_type_them(typed, stored):
    assert parse_site(typed) == stored


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "*",
        "*.com",
        "a*.example.com",
        "file:///x",
        "about:blank",
        "two words",
        "a.com,b.com",
        ".example.com",
    ],
)
def test_what_is_not_a_site(typed):
    with pytest.raises(CuError):
        parse_site(typed)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("“a.example”", "character '“'"),
        ("“https://a.example”", "character '“'"),
        ("*.a.example’", "character '’'"),
        ("«a.example»", "character '«'"),
        ("my–shop.example", "U+2013"),
        ("•a.example", "character '•'"),
        ("a.example、b.example", "character '、'"),
        ("a.example\nb.example", "not a site"),
        ("u:Pw123456@a.example", "no user name or password. Write a.example"),
        ("a.example:80a", "not a port"),
    ],
)
def test_a_mistyped_site_is_refused_with_the_cause(typed, cause):
    with pytest.raises(CuError) as refusal:
        parse_site(typed)
    assert cause in str(refusal.value) and "Pw123456" not in str(refusal.value)


def test_a_change_reaches_a_running_session_at_its_next_operation(home, site):
    client = Client(home)
    home.cu("sites", "allow", site.origin + "/", "--unattended")
    client.open(site.page("Hello"))
    assert home.cu("sites", "revoke", site.origin).returncode == 0
    assert "not approved" in client.js_error("await tab.getAXState()")
    assert "was not allowed" in home.cu("sites", "revoke", site.origin).stderr


def test_revoking_a_bare_host_covers_both_schemes(home):
    for site in ("http://old.test", "https://old.test", "http://kept.test", "https://kept.test"):
        home.cu("sites", "allow", site, "--unattended")
    assert home.cu("sites", "revoke", "Old.test").stdout == "Revoked: https://old.test, http://old.test\n"
    home.cu("sites", "revoke", "https://kept.test")
    assert always(home, "sites") == ["http://kept.test"]


def test_a_wildcard_covers_subdomains_only(asking_home):
    client = Client(asking_home)
    asking_home.cu("sites", "allow", "*.example.com", "--unattended")
    asking_home.cu("sites", "allow", "plain.test", "--unattended")
    assert accepted(client, origin("https://a.b.example.com"))
    for other in (
        "example.com",
        "badexample.com",
        "a.example.com.evil.test",
        "a.example.com:444",
        "www.plain.test",
    ):
        assert not accepted(client, origin(f"https://{other}"))
    assert not accepted(client, origin("http://a.example.com"))
    assert (
        "still allowed by https://*.example.com" in asking_home.cu("sites", "revoke", "a.example.com").stderr
    )


def test_a_mistaken_denial_is_cleared_without_a_restart(asking_home):
    client = Client(asking_home, elicits=True)
    client.answer = "deny"
    assert not accepted(client, origin("https://example.com"))
    assert "https://example.com: denied" in asking_home.cu("sites").stdout
    assert "in 1 conversation" in asking_home.cu("sites", "forget", "example.com").stdout
    client.answer = "session"
    assert accepted(client, origin("https://example.com"))
    asking_home.cu("sites", "revoke", "example.com")
    client.answer = "deny"
    assert not accepted(client, origin("https://example.com"))


def test_apps_by_name_id_and_path(asking_home):
    program = asking_home.write("bin/jot", "#!/bin/sh\n")
    program.chmod(0o755)
    entry = add_app(asking_home, "org.example.Notes", "Tiny Notes", program)
    client = Client(asking_home)
    for typed in ("tiny notes", "org.example.Notes", "org.example.Notes.desktop", entry, program, "jot"):
        assert asking_home.cu("apps", "allow", typed, "--unattended").returncode == 0
        assert accepted(client, app("org.example.Notes"))
        assert asking_home.cu("apps", "revoke", typed).returncode == 0
        assert not accepted(client, app("org.example.Notes"))
    asking_home.write(
        "Pad.app/Contents/Info.plist", plistlib.dumps({"CFBundleIdentifier": "com.example.Pad"})
    )
    asking_home.cu("apps", "allow", asking_home.path / "Pad.app", "--unattended")
    assert always(asking_home, "apps") == ["com.example.Pad"]


def test_unknown_ambiguous_and_protected_apps_are_refused(home):
    for desktop_id in ("one.Notes", "two.Notes"):
        add_app(home, desktop_id, "Twin Notes")
    add_app(home, "my.Console", "My Console", "false", "Categories=TerminalEmulator;")
    for typed, told in [
        ("Twin Notes", "one.Notes"),
        ("Twin Nots", "Did you mean"),
        ("My Console", "terminal"),
    ]:
        done = home.cu("apps", "allow", typed, "--unattended")
        assert done.returncode == 1 and told in done.stderr
    assert always(home, "apps") == []


def test_apps_no_longer_installed_come_last_and_can_be_revoked(home):
    gone, _ = add_app(home, "a.Gone", "Gone"), add_app(home, "z.Here", "Here")
    for name in ("Gone", "Here"):
        home.cu("apps", "allow", name, "--unattended")
    gone.unlink()
    assert home.cu("apps").stdout.splitlines() == [
        "Always allowed:",
        "  Here (z.Here)",
        "Always allowed, but no longer installed:",
        "  a.Gone",
    ]
    home.cu("apps", "revoke", "a.Gone")
    assert always(home, "apps") == ["z.Here"]


@pytest.mark.parametrize("content", ['{"allowed": [', '{"version": 2}'])
def test_a_damaged_or_newer_store_is_never_written_over(home, content):
    store = home.write("cu/grants.json", content)
    done = home.cu("sites", "allow", "example.com", "--unattended")
    assert done.returncode == 1 and str(store) in done.stderr and store.read_text() == content


@pytest.mark.parametrize(("key", "allowed"), [("y", ["https://example.com"]), ("", [])])
def test_allow_asks_on_the_terminal_and_a_pipe_cannot_answer(home, key, allowed):
    assert home.cu("sites", "allow", "example.com", stdin="y\n").returncode == 1
    terminal = Terminal(home, "sh", "-c", f"echo y | {CU} sites allow example.com")
    terminal.wait_for(r"Go ahead\?")
    assert always(home, "sites") == []
    terminal.press(*key, "Enter")
    assert terminal.exit_code() == (0 if allowed else 1) and always(home, "sites") == allowed


def test_cross_turn_needs_presence_to_go_on_and_keeps_the_user_s_config(home):
    config = home.configure('\ufeff# Mine.\r\npolicy = "safe" # Careful.\r\n')
    assert home.cu("cross-turn", "on").returncode == 1
    assert home.cu("cross-turn").stdout == "Cross-turn is off.\n"
    assert home.cu("cross-turn", "on", "--unattended").stdout == "Cross-turn is on.\n"
    assert (
        config.read_bytes().decode()
        == '\ufeff# Mine.\r\npolicy = "safe" # Careful.\r\nversion = 1\r\ncross_turn = true\r\n'
    )
    assert home.cu("cross-turn", "off").stdout == "Cross-turn is off.\n"
