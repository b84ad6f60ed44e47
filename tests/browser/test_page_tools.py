"""The tools that a page offers through WebMCP."""

import json

from support.browser_cli import BrowserCli

ADD = """<button onclick=gone.abort()>Withdraw</button><script>gone = new AbortController();
  document.modelContext.registerTool({
  name: 'add', description: 'Adds one', inputSchema: {type: 'object', properties: {to: {type: 'number'}}},
  async execute({to}) { if (!to) throw new Error('no number'); if (to < 0) await new Promise(() => {}); hit(to);
  return {sum: to + 1} },
}, {signal: gone.signal})</script>"""


def test_a_page_s_tools_are_named_in_its_tree_listed_and_called(agent, site):
    assert 'offers tools, which tools.list() describes: ["add"]' in agent.open(site.page(ADD))
    assert '"description":"Adds one","inputSchema":{"type":"object"' in agent.js("await tab.tools.list()")
    assert "{ sum: 5 }" in agent.js("console.log(await tab.tools.call('add', {to: 4}))")
    assert site.all_hits() == ["4"]
    assert "no number" in agent.js_error("await tab.tools.call('add')")
    assert "was cancelled" in agent.js_error("await tab.tools.call('add', {to: -1}, {timeout: 100})")
    assert 'It has: "add"' in agent.js_error("await tab.tools.call('sub')")


def test_tools_go_when_withdrawn_and_with_their_page(agent, site):
    agent.open(site.page(ADD))
    assert "offers tools" not in agent.js("await tab.click('Withdraw')")
    assert "offers tools" in agent.js("await tab.reload()")
    assert "offers tools" not in agent.js(f"await tab.goto('{site.page('<p>Plain')}')")


def test_a_form_that_is_a_tool_is_filled_and_left_for_a_click(agent, site):
    agent.open(
        site.page(
            "<form toolname=book tooldescription=Book action=/submit method=post><input name=who><button>Go</button></form>"
        )
    )
    assert (
        "not yet submitted" in agent.js("await tab.tools.call('book', {who: 'Ada'})") and not site.submitted
    )
    agent.js("await tab.click('Go')")
    assert site.submitted == [{"who": "Ada"}]


def test_an_unapproved_site_s_tools_are_neither_shown_nor_called(asked, site, other_site):
    url = other_site.page(ADD)
    assert "add" not in asked.open(
        site.page(f"<iframe allow=tools src={url}></iframe><a href={url}>Away</a>")
    )
    assert "no tool" in asked.js_error("await tab.tools.call('add', {to: 1})")
    asked.call("js", {"code": "await tab.click('Away')"})
    for call in ("list()", "call('add', {to: 1})"):
        assert "not approved" in asked.js_error(f"await tab.tools.{call}")
    assert not other_site.all_hits()


def test_commands_list_and_call_tools(shared_home, site):
    cli = BrowserCli(shared_home, CU_POLICY="auto")
    cli("open", site.page(ADD))
    assert json.loads(cli("tools"))[0]["name"] == "add"
    assert json.loads(cli("call-tool", "add", '{"to": 2}')) == {"sum": 3}
