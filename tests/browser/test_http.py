import json
import re

import pytest

from support.browser_cli import BrowserCli
from support.http_api import Api
from support.site import FORM


@pytest.fixture(scope="module")
def api(shared_home):
    return Api(shared_home, CU_POLICY="auto")


def test_a_form_is_sent_over_http_and_the_cli_sees_the_same_tab(api, site, shared_home):
    url = site.page(FORM)
    assert api("start", {})["running"]
    assert (
        api("navigate", {"url": url, "waitUntil": "load"}).items()
        >= {"ok": True, "url": url, "degraded": None}.items()
    )
    refs = {
        node["name"]: node["ref"] for node in api("snapshot?interactive=true&max-nodes=9&json=true")["nodes"]
    }
    api("act", {"kind": "type", "ref": refs["Name"], "text": "Ada \ud800"})
    assert api("act", {"kind": "select", "ref": refs["Colour"], "values": ["g"]})["selected"] == ["g"]
    assert api("act", {"kind": "click", "ref": refs["Submit"]})["url"] == f"{site.origin}/submit"
    assert site.submitted == [{"name": "Ada \ufffd", "colour": "g"}]
    assert api("text")["text"] == BrowserCli(shared_home, CU_POLICY="auto")("text") == "Thank you"
    assert api("evaluate", {"expression": "6 * 7"})["result"] == 42
    assert api("screenshot", {"clip": {"x": 0, "y": 0, "width": 9, "height": 9}})["viewport"] == {
        "width": 1280,
        "height": 720,
    }
    assert api("active-tab", X_Cu_Session="other").items() >= {"ok": False, "reason": "none"}.items()
    assert (
        api("status")["runtime"].items() >= {"ownership": "cu-owned", "verified": True, "port": None}.items()
    )


def test_a_page_that_is_slow_to_load_is_said_to_be(api, site):
    site.page(lambda request: request.rfile.read(1), "/never")
    answer = api("navigate", {"url": site.page("<img src=/never>"), "waitUntil": "load", "timeout": 3000})
    assert "did not reach load" in answer["degraded"]


@pytest.mark.parametrize(
    ("route", "body", "headers", "status", "message"),
    [
        ("status", None, {"Authorization": ""}, 401, "Unauthorized"),
        ("status", None, {"Authorization": "Bearer é"}, 401, "Unauthorized"),
        ("status", None, {"Host": "rebound.example"}, 403, "Host not allowed"),
        ("stop", {}, {"Origin": "http://127.0.0.1:1"}, 403, "Origin not allowed"),
        ("stop", {}, {"Content_Type": "text/plain"}, 415, "application/json"),
        ("stop", None, {}, 405, "takes POST"),
        ("reset", {}, {}, 404, "no such route"),
        ("act", b"{", {}, 400, "not a JSON object"),
        ("act", b"[]", {}, 400, "not a JSON object"),
        pytest.param("act", b" " * (2**20 + 1), {}, 413, "1 MiB", id="too-long"),
        ("act", {"kind": "dance"}, {}, 400, "unknown action: dance"),
        ("act", {"kind": "drag", "toRef": "e1"}, {}, 400, "fromRef required"),
        ("act", {"kind": "click", "ref": "e99999"}, {}, 409, "ref e99999 not found"),
        ("act", {"kind": "click", "reff": "e1"}, {}, 400, "reff"),
        ("navigate", {"url": 5}, {}, 400, "$.url"),
        ("start", {"mode": "debug"}, {}, 400, "debug"),
        ("screenshot", {"clip": [1, 2]}, {}, 400, "invalid clip"),
        ("snapshot?maxNodes=many", None, {}, 400, "maxNodes"),
        ("tab-switch", {}, {}, 400, "target required"),
        ("vision-click", {}, {}, 400, "target required"),
        ("vision-click", {"target": "x", "bypassSandbox": True}, {}, 400, "refused"),
        ("upload", {"paths": ["a.txt"]}, {}, 400, "not an absolute path"),
    ],
)
def test_bad_requests_are_named(api, route, body, headers, status, message):
    api("navigate", {"url": "about:blank"})
    got, fields = api.send(route, body, **headers)
    assert got == status and message in fields["error"], fields


def test_it_listens_on_loopback_obeys_the_policy_and_drops_an_old_token(home, site):
    api = Api(home)
    connections = [each for process in home.processes(" serve") for each in process.net_connections()]
    listening = [each.laddr.ip for each in connections if each.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    status, fields = api.send("navigate", {"url": site.page("Hello")})
    assert status == 403 and "not approved" in fields["error"] and not site.requests
    BrowserCli(home)("token", "--renew")
    assert api.send("status")[0] == 401
    assert "in use" in BrowserCli(home).error("serve", "--port", api.port)


def test_the_description_covers_routes_that_exist(api):
    described = api("openapi.json")
    assert len(described["paths"]) == 42
    for reference in re.findall(r'"#/components/schemas/(\w+)"', json.dumps(described)):
        assert reference in described["components"]["schemas"]
    for path, methods in described["paths"].items():
        route = path.removeprefix("/api/browser/")
        status, fields = api.send(f"{route}?unknown=1", None if "get" in methods else {})
        assert status == 400 and "unknown" in fields["error"] and next(iter(methods.values()))["description"]
