"""No address is printed with its credentials."""

import json
import re
import time

import pytest

from cu_core.runtimes.builtin.output import MAX_TEXT
from cu_core.ui.credentials import mask_credentials
from support.browser_cli import BrowserCli
from support.client import index_of

LONG = "hunter2hunter2hunter2"


@pytest.mark.parametrize(
    "text",
    [
        "https://«ada:hunter2»@example.com/a@b",
        "see //«ada:p@ss»@example.com and https://«ghp_0123456789abcdefghij»@example.com",
        "https://example.com/?user=ada&password=«it's%20me»&next=1",
        "/cb#access_token=«abc»&token_type=bearer&id_token=«a.b.c»",
        f"?code=«4/{LONG}»&state=1",
        "1 link Reset, URL: /reset?resetToken=«abc», Text: go",
        "[a](/x?api_key=«abc») /x;jsessionid=«ABC»",
        "/in?user%5Bpassword%5D=«abc»&user[password_confirmation]=«abc»&cvv=«737»",
        "/f?X-Amz-Credential=«a%2Fb»&X-Amz-Signature=«abc»&X-Amz-Expires=60",
        "<a href=\"/x?a=1&amp;client_secret=«abc»&amp;b=2\">x</a><a href='?sig=«abc»'>",
        r'{"a":"https:\/\/«u:p»@h\/?x=1\u0026token=«a\/b»\u0026y=2","b":"<a href=\"?pwd=«x»\">\n"}',
        "/in?next=%2Fcb%3Ftoken%3D«abc»%26a%3D1&b=/c?secret=«abc»",
        "/x?t=«eyJhbGciOiJub25lIn0.e30.»",
        '{"title":"example.com/in?password=«correct horse»&a=b c","url":"x"}',
        "1. * 0a1b2c3d  http://localhost:80/?pw=«a%20b»  localhost:80/?pw=«a b»\n2. next",
        "Go to https://example.com/?token=«abc» and wait",
        "ssh://git@example.com mailto:ada@example.com https://example.com:8080/@ada",
        "/s?code=SUMMER24&key=name&pageToken=abc&bypass=1&show_password=true&password=&tokenizer=bpe",
        "let token=1;password=2; if (a&&token==b) {}",
    ],
)
def test_what_is_masked(text):
    """What is between « and », and nothing else."""
    parts = text.replace("»", "«").split("«")
    masked = "[masked]".join(parts[::2])
    assert mask_credentials("".join(parts)) == masked == mask_credentials(masked)


@pytest.mark.parametrize(
    "unit",
    ["a", "//a:", "//a@", "@", "?a", "&amp;", "?code=", "%3Fcode%3D", "?pw=\\", "\\", "'a.a", "  a.b/", "a."],
)
def test_time_is_linear(unit):
    began = time.process_time()
    mask_credentials("@ ?pw=a \n" + unit * (2**20 // len(unit)))
    assert time.process_time() - began < 2


def test_a_cell_prints_none_but_its_strings_stay_whole(agent, site):
    site.page(lambda request: request.reply("<a href='/x?a=1&amp;token=hunter2'>Next</a>"), "/in")
    form = "<form action=/in><input type=password name=password></form>"
    field = index_of(agent.open(site.page(form)), "textbox")
    seen = [
        agent.js(f"await tab.setValue({field}, 'my hunter2', {{submit: true}})"),
        agent.js("console.log(await tab.getAXState({urls: true, emit: false}))"),
        agent.js("await cua.listTabs()"),
        agent.js("console.log(await cua.listTabs({emit: false}))"),
        agent.js("await tab.url()"),
        agent.js_error("throw new Error(await tab.url())"),
    ]
    assert all("password=[masked]" in each and "hunter2" not in each for each in seen), seen
    site.requests.clear()
    agent.js("await tab.goto(await tab.url())")
    assert "/in?password=my+hunter2" in site.requests


def test_a_cut_leaves_no_half_of_a_password(agent):
    seen = agent.js(
        f"console.log(' '.repeat({MAX_TEXT - 2000}) + 'https://ada:' + 'hunter2'.repeat(999) + '@h')"
    )
    assert "hunter2" not in seen


def test_commands_print_none_except_from_a_script(shared_home, site):
    cli = BrowserCli(shared_home, CU_POLICY="auto")
    body = "<a href='/x?a=1&amp;token=hunter2'>Next</a><button onclick=alert(location)>Show</button>"
    url = site.page(lambda request: request.reply(body)) + "?api_key=my%20hunter2"
    seen = [cli("open", url.replace("//", "//ada:hunter2@")), cli("open", url), cli("get-dom"), cli("tabs")]
    seen += [json.dumps(cli.json(name)) for name in ("tabs", "active-tab", "get-dom")]
    seen.append(cli.error("open", "http://[?token=hunter2"))
    assert cli("evaluate", "location.href").strip('"') == url
    script = cli.json("evaluate", "location.href")
    assert script["result"] == url
    clicked = cli.run("click", cli.ref("Show"))
    seen += [script["url"], clicked.stdout + clicked.stderr, cli("dialog")]
    cli("dialog", "dismiss")
    assert all("[masked]" in each and "hunter2" not in each for each in seen), seen


def test_a_tab_is_found_by_its_address_as_it_was_printed(agent, site):
    page = site.page("Signed in")
    printed = re.search(r'URL: "(.*?)"', agent.open(f"{page}?access_token=abcdefgh12345678"))[1]
    assert "[masked]" in printed and "Signed in" in agent.js(f"await cua.getTab({{url: '{printed}'}})")
