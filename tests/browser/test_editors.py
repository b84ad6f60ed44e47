# ruff: noqa: E501 (each page is one string)
"""Real code editors are read and replaced whole, or left undamaged."""

import json

import pytest

from support.client import index_of
from support.installs import npm_install
from support.site import Site

pytestmark = pytest.mark.heavy
CODE = "\n".join(f"def f{number}(x):\n    return x + {number}\n" for number in range(200))
PACKAGES = "monaco-editor@0.54.0 ace-builds@1.43.3 old-mirror@npm:codemirror@5.65.20 @codemirror/view@6.38.6 @codemirror/commands@6.9.0 @codemirror/language@6.13.1 @xterm/xterm@5.5.0"
MODULES = {
    **{
        f"@codemirror/{name}": "dist/index.js"
        for name in ("view", "state", "commands", "language", "streamparser")
    },
    **{f"@lezer/{name}": "dist/index.js" for name in ("common", "highlight")},
    "style-mod": "src/style-mod.js",
    "w3c-keyname": "index.js",
    "crelt": "index.js",
    "@marijn/find-cluster-break": "src/index.js",
}
IMPORTS = json.dumps({"imports": {name: f"/{name}/{file}" for name, file in MODULES.items()}})
MONACO = "<script src=/monaco-editor/min/vs/loader.js></script><script>require.config({{paths: {{vs: '/monaco-editor/min/vs'}}}}); require(['vs/editor/editor.main'], () => ready(monaco.editor.create(box, {{value: code, {}}})))</script>"
EDITORS = {
    "monaco": MONACO.format("editContext: false"),
    "edit context": MONACO.format("editContext: true"),
    "ace": "<script src=/ace-builds/src-min/ace.js></script><script>ready(ace.edit(box, {value: code}))</script>",
    "codemirror 5": "<link rel=stylesheet href=/old-mirror/lib/codemirror.css><script src=/old-mirror/lib/codemirror.js></script><script>ready(CodeMirror(box, {value: code, lineNumbers: true}))</script>",
    "codemirror 6": f"<script type=importmap>{IMPORTS}</script><script type=module>import {{EditorView, keymap}} from '@codemirror/view'; import {{defaultKeymap}} from '@codemirror/commands'; const view = new EditorView({{doc: code, parent: box, extensions: [keymap.of(defaultKeymap), EditorView.theme({{'&': {{height: '300px'}}}})]}}); ready({{getValue: () => String(view.state.doc)}})</script>",
}
TERMINAL = "<link rel=stylesheet href=/@xterm/xterm/css/xterm.css><script src=/@xterm/xterm/lib/xterm.js></script><script>const t = new Terminal(); let got = ''; t.open(box); t.onData(data => got += data); t.write('user$ ', () => ready({getValue: () => got}))</script>"


@pytest.fixture(scope="module")
def site():
    site = Site(folder=npm_install("editors", *PACKAGES.split()))
    yield site
    site.close()


def opened(agent, site, editor):
    start = f"<div id=box style=height:300px></div><script>code = {json.dumps(CODE)}; ready = made => {{ editor = made; box.insertAdjacentHTML('afterend', '<p>Ready') }}</script>"
    agent.open(site.page(start + editor), timeout_ms=90_000)
    return agent.js(
        "await tab.playwright.getByText('Ready', {exact: true}).waitFor({timeout: 50_000}); await tab.getAXState({disableDiffing: true})",
        timeout_ms=90_000,
    )


def returned(agent, call):
    return json.loads(
        next(
            line
            for line in agent.js(f"console.log(JSON.stringify([await {call}]))").split("\n")
            if line[:2] == '["'
        )
    )[0]


def held(agent):
    return returned(agent, "tab.playwright.evaluate('editor.getValue()')")


@pytest.mark.parametrize("name", EDITORS)
def test_an_editor_is_read_and_replaced_whole(agent, site, name):
    tree = opened(agent, site, EDITORS[name])
    editor = index_of(tree, "textbox")
    assert "return x + 1" in tree and f"getValue({editor})" in tree
    assert "getValue" in agent.js("await tab.find('f199')")
    agent.js(f"await tab.click({editor})")
    assert returned(agent, f"tab.getValue({editor})") == CODE
    for text in ("line (1)\n" * 300, "", 'if a:\n    f("é")\nend'):
        agent.js(f"await tab.setValue({editor}, {json.dumps(text)})")
        assert held(agent) == text
    assert "end ok" in agent.js(f"await tab.typeText({editor}, ' ok')")
    assert held(agent) == text + " ok"
    agent.js("await tab.close()")


@pytest.mark.parametrize("name", [*EDITORS, "wrapped"])
def test_text_is_selected_anywhere_in_an_editor(agent, site, name):
    wrapped = MONACO.format("wordWrap: 'wordWrapColumn', wordWrapColumn: 12")
    editor = index_of(opened(agent, site, EDITORS.get(name, wrapped)), "textbox")
    assert "200 times" in agent.js_error(f"await tab.selectText({editor}, 'return')")
    for text, options, typed in [
        ("x + 187", {}, "42"),
        ("f3", {"suffix": "(", "selectionType": "cursor_after"}, "_"),
        ("def f0", {"selectionType": "cursor_before"}, "7"),
    ]:
        agent.js(f"await tab.selectText({editor}, '{text}', {json.dumps(options)})")
        agent.js(f"await tab.typeText(null, '{typed}')")
    assert held(agent) == "7" + CODE.replace("x + 187", "42").replace("f3(", "f3_(")
    agent.js("await tab.close()")


def test_text_is_selected_in_an_editor_that_is_only_markup(agent, site):
    agent.open(site.page("<pre contenteditable id=code>one\ntwo\nthree</pre>"))
    agent.js("await tab.selectText({role: 'textbox'}, 'two'); await tab.typeText(null, '2')")
    assert returned(agent, "tab.getValue({role: 'textbox'})") == "one\n2\nthree"


def test_a_read_only_editor_and_a_terminal_are_left_as_they_are(agent, site):
    editor = index_of(opened(agent, site, MONACO.format("readOnly: true")), "textbox")
    assert "its old text" in agent.js_error(f"await tab.setValue({editor}, 'x = 1')") and held(agent) == CODE
    terminal = index_of(opened(agent, site, TERMINAL), "textbox")
    assert "left as it is" in agent.js_error(f"await tab.setValue({terminal}, 'rm x')") and "rm" not in held(
        agent
    )
