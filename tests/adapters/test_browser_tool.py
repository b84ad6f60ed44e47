"""Each harness offers `browser_js` to its model only beside a runtime with no tabs, and reports its turn."""

import json

import pytest

from support.codex_app import CodexApp
from support.model import Call
from support.plugins import end_reasons

pytestmark = pytest.mark.harness


@pytest.mark.parametrize("harness", ["claude", "pi", "omp", "hermes"], indirect=True)
def test_the_model_can_call_it(harness, home):
    CodexApp(home)
    harness.set_up()
    harness.model.scripts["tabs"] = [[Call("browser_js", {"code": "typeof cua.createBrowserTab"})]]
    assert "function" in harness.headless("tabs")[0].text
    assert end_reasons(home, 1) == ["stop"]
    assert "browser_js" in json.dumps(harness.model.requests[-1]["tools"])
