"""Wildcards over a public suffix."""

import json
import sys

import pytest

from cu_core import BadInput
from cu_core.approvals.sites import parse_site
from support.asking import accepted, origin
from support.client import Client


def store(home, *sites):
    return home.write(
        "cu/grants.json", json.dumps({"allowed": [{"kind": "site", "id": each} for each in sites]})
    )


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("*.co.uk", "co.uk, a public suffix"),
        ("*.GitHub.io", "github.io, a public suffix"),
        ("http://*.co.uk:8080/", "co.uk, a public suffix"),
        ("*.co.uk.", "co.uk, a public suffix"),
        ("*.co.uk.:444", "co.uk, a public suffix"),
        ("*.amazonaws.com", ".amazonaws.com, a public suffix"),
        ("*.kobe.jp", "kobe.jp, a public suffix"),
        ("*.anything.ck", "anything.ck, a public suffix"),
        ("*.公司.cn", "公司.cn, a public suffix"),
        ("*.xn--55qx5d.cn", "公司.cn, a public suffix"),
        ("*.com.:8443", "top-level domain"),
        ("*.127.0.0.1", "IP address"),
    ],
)
def test_a_wildcard_over_sites_of_many_owners_is_refused(typed, cause):
    with pytest.raises(BadInput, match=cause):
        parse_site(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "*.bbc.co.uk",
        "*.me.github.io",
        "*.city.kobe.jp",
        "*.www.ck",
        "*.localhost",
        "*.app.localhost:3000",
        "co.uk",
    ],
)
def test_one_owner_s_wildcard_is_accepted(typed):
    assert parse_site(typed).endswith(typed)


def test_allow_refuses_it_and_stores_nothing(home):
    done = home.cu("sites", "allow", "*.github.io", "--unattended")
    assert done.returncode == 1 and "public suffix" in done.stderr
    assert not (home.cu_home / "grants.json").exists()


def test_a_stored_one_stays_grants_nothing_is_named_and_can_be_revoked(asking_home):
    home = asking_home
    file, client = (
        store(home, "https://*.co.uk", "https://*.amazonaws.com", "https://*.bbc.co.uk"),
        Client(home),
    )
    assert not accepted(client, origin("https://shop.co.uk"))
    assert not accepted(client, origin("https://theirs.s3.amazonaws.com"))
    assert accepted(client, origin("https://news.bbc.co.uk"))
    home.cu("sites", "allow", "shop.co.uk", "--unattended")
    assert home.cu("sites", "revoke", "shop.co.uk").returncode == 0
    assert "https://*.co.uk" in file.read_text()
    assert "no effect:\n  https://*.co.uk: it covers co.uk, a public suffix" in home.cu("sites").stdout
    listed = json.loads(home.cu("sites", "--json").stdout)
    assert [each["id"] for each in listed["always"]] == ["https://*.bbc.co.uk"]
    assert [each["id"] for each in listed["void"]] == ["https://*.co.uk", "https://*.amazonaws.com"]
    for typed in ("*.co.uk", "https://*.amazonaws.com"):
        assert home.cu("sites", "revoke", typed).returncode == 0
    assert json.loads(file.read_text())["allowed"] == [{"kind": "site", "id": "https://*.bbc.co.uk"}]


@pytest.mark.parametrize(
    ("stored", "loads"),
    [("https://a.test", False), ("https://*.other.com", False), ("https://*.example.com", True)],
)
def test_the_list_is_loaded_only_for_a_wildcard_that_fits(home, stored, loads):
    store(home, stored)
    code = """import sys, cu_core.relay.server
from cu_core import Target
from cu_core.approvals.stores import lasting_store
lasting_store().read().allows(Target("site", "https://a.example.com"))
print("publicsuffixlist" in sys.modules, "upa_url" in sys.modules)"""
    assert home.run(sys.executable, "-c", code).stdout == f"{loads} False\n"
