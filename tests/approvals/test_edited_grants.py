"""`grants.json` as people edit it."""

import json

import pytest

from cu_core import Target
from cu_core.approvals.stores import lasting_store
from support.asking import accepted, origin
from support.client import Client


def grants(*allowed, denied=()):
    lists = {"allowed": allowed, "denied": denied}
    entries = {name: [{"kind": "site", "id": each} for each in sites] for name, sites in lists.items()}
    return json.dumps({"version": 1, **entries}, indent=2, ensure_ascii=False)


@pytest.mark.parametrize(
    ("written", "site"),
    [
        ("https://example.com/", "https://example.com"),
        ("https://example.com/*", "https://example.com"),
        ("example.com", "https://example.com"),
        (" HTTPS://Example.COM:443 ", "https://example.com"),
        ("http://example.com:80", "http://example.com"),
        ("localhost:3000/", "http://localhost:3000"),
        ("bücher.de", "https://xn--bcher-kva.de"),
        ("*.Example.com/", "https://a.example.com"),
    ],
)
def test_a_site_as_people_type_it_is_allowed(written, site):
    lasting_store().path.parent.mkdir()
    lasting_store().path.write_text(grants(written), "utf-8-sig")
    assert lasting_store().read().allows(Target("site", site))
    assert not lasting_store().read().allows(Target("site", f"{site}1"))


def test_an_edited_file_works_keeps_its_spelling_and_can_be_revoked(asking_home):
    home = asking_home
    text = "\ufeff" + grants("https://example.com/", "Example.com", "Kept.test/").replace("\n", "\r\n")
    file, client = home.write("cu/grants.json", text), Client(home)
    assert accepted(client, origin("https://example.com"))
    assert home.cu("sites").stdout == "Always allowed:\n  https://example.com\n  https://kept.test\n"
    assert home.cu("sites", "revoke", "https://example.com/").returncode == 0
    assert not accepted(client, origin("https://example.com"))
    assert json.loads(file.read_text())["allowed"] == [{"kind": "site", "id": "Kept.test/"}]


def test_an_entry_that_means_no_one_site_grants_nothing_and_is_named(asking_home):
    home, content = asking_home, json.loads(grants("https://example.com/mine", "a.test, b.test", "me@a.test"))
    content["allowed"].append({"kind": "Site", "id": "https://c.test"})
    file, client = home.write("cu/grants.json", json.dumps(content)), Client(home)
    assert not any(
        accepted(client, origin(f"https://{host}")) for host in ("example.com", "a.test", "c.test")
    )
    listed = home.cu("sites").stdout
    assert "Always allowed" not in listed
    assert "for a whole site" in listed and "a.test, b.test" in listed and "its kind is 'Site'" in listed
    for entry in content["allowed"]:
        assert entry in json.loads(file.read_text())["allowed"]
        assert home.cu("sites", "revoke", entry["id"]).returncode == 0
    assert json.loads(file.read_text())["allowed"] == []


def test_a_site_in_curly_quotes_is_named_and_what_the_first_release_made_of_one_still_opens(home):
    encoded = "https://xn--a-ohn.xn--example-b46c"
    file = home.write("cu/grants.json", grants(encoded, "“b.example”", denied=["“c.example”"]))
    listed = home.cu("sites").stdout
    assert listed.startswith(f"Always allowed:\n  {encoded}\nStored, but with no effect:")
    assert listed.count("no host has the character '“'") == 2
    for entry in (encoded, "“b.example”"):
        assert home.cu("sites", "revoke", entry).returncode == 0
    assert json.loads(file.read_text("utf-8"))["allowed"] == []


def test_what_is_listed_as_denied_is_refused_under_any_policy(asking_home):
    home = asking_home
    home.write("cu/grants.json", grants("*.a.test", denied=["bank.a.test/", "*.co.uk"]))
    client = Client(home, CU_POLICY="auto")
    assert not accepted(client, origin("https://bank.a.test"))
    assert not accepted(client, origin("https://shop.co.uk"))
    home.cu("sites", "revoke", "bank.a.test")
    assert "Always denied:\n  https://bank.a.test\n  https://*.co.uk\n" in home.cu("sites").stdout
    for host in ("bank.a.test", "shop.co.uk"):
        home.cu("sites", "allow", host, "--unattended")
        assert accepted(client, origin(f"https://{host}"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (grants("a.test").encode("utf-16"), "UTF-16"),
        (grants("a.test").encode("utf-16-be"), "UTF-16"),
        (grants("bücher.de").encode("cp1252"), "not UTF-8 text (line 6)"),
        ('{"Allowed": []}', "unknown key 'Allowed' at $."),
        (
            '{"allowed": [{"kind": "site", "id": "a.test", "note": "x"}]}',
            "unknown key 'note' at $.allowed[0]",
        ),
        ('{"denied": [{"kind": "site", "url": "a.test"}]}', "unknown key 'url' at $.denied[0]"),
        ('{"allowed": [{"kind": "site", "id": "a.test"}], "allowed": []}', "'allowed' twice"),
        ('{\n// Mine.\n"allowed": []}', "line 2, column 1, at '/'"),
        ("{“allowed”: []}", "at '“'"),
        ('{"allowed": ["a.test"]}', "Expected `object`, got `str` - at `$.allowed[0]`"),
    ],
)
def test_what_cannot_be_read_whole_is_refused_with_the_cause_and_kept(home, content, cause):
    file = home.write("cu/grants.json", content)
    before, done = file.read_bytes(), home.cu("sites", "allow", "example.com", "--unattended")
    assert done.returncode == 1 and str(file) in done.stderr and cause in done.stderr
    assert file.read_bytes() == before
