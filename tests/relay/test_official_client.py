import anyio
import pytest
from mcp import Client, StdioServerParameters, types

from support.client import COLD_START_MS, index_of
from support.home import CU
from support.site import FORM
from support.waiting import until


@pytest.mark.parametrize("mode", [{}, {"mode": "legacy"}], ids=["default", "legacy"])
def test_the_sdk_client_fills_and_submits_a_form(home, site, mode):
    async def approve(context, params):
        return types.ElicitResult(action="accept", content={"decision": "session"})

    async def task():
        server = StdioServerParameters(command=str(CU), args=["serve"], env=home.env)
        async with Client(server, elicitation_callback=approve, **mode) as client:
            code = f"let tab = await cua.createBrowserTab('chrome', '{url}')"
            opened = await client.call_tool("js", {"code": code, "timeout_ms": COLD_START_MS})
            assert not opened.is_error, opened.content
            tree = opened.content[-1].text
            code = f"""await tab.setValue({index_of(tree, "textbox Name")}, 'Ada')
                await tab.click({index_of(tree, "button Submit")}); await tab.getScreenshot()"""
            return await client.call_tool("js", {"code": code})

    url = site.page(FORM)
    result = anyio.run(task)
    assert not result.is_error, result.content
    assert until(lambda: site.submitted) == [{"name": "Ada", "colour": "r"}]
    assert result.content[-1].mime_type == "image/jpeg"
