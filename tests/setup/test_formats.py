"""The editors: only our lines change, and taking them out again leaves what was there."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cu_core.contract.edits import AddToList, RemoveFromList, SetValue
from cu_core.errors import CuError
from cu_core.setup import formats, values

PATH = Path("/config")
LAYOUTS = {
    "json": [
        '{"é": 1.50, "n": null}',
        '{\n\t"servers": {\n\t\t"other": {"command": "x"}\n\t},\n\t"plugins": {"on": ["a"]}\n}\n',
        '{\n    "servers": {},\n    "plugins": {\n        "on": [\n            "a"\n        ]\n    }\n}\n',
        '{"servers":{"a":1},"plugins":{"on":[]}}\n',
    ],
    "jsonc": [
        '// top\n{\n  "url": "http://x/*y*/", // why\n  "servers": {\n    // none yet\n  }\n  /* end */\n}\n',
        '{\n  "servers": {\n    "a": 1, // one\n  },\n  "plugins": {"on": ["a",]},\n}\n',
        '{\n  "servers": {\n    "a": 1 // one\n    // "b": 2\n  }\n}\n',
    ],
    "toml": [
        "# top\nmodel = \"m\"  # why\n\n[servers.other]\ncommand = 'x'\n\n# about\n[profile]\nn = nan\n",
        'servers.a.command = "x"\nmodel = "m"\nplugins.on = ["a"] # mine\n',
        'servers = { a = { command = "x" } }\n',
        'text = """\n[servers.cu]\n"""\n"a=b" = 1\n[plugins]\non = [\n  "a", # first\n]\n[servers]\n',
        '[[hooks.Stop]]\nname = "mine"\n\n[[hooks.Stop.hooks]]\ntype = "command"\n\n[other]\nday = 2020-01-01\n',
        '[hooks]\nStop = [{ name = "mine" }]\n[plugins]\n[plugins.deep]\na = 1\n',
        "# only a comment\n",
    ],
    "yaml": [
        "# top\nmodel:\n    name: 'm'   # why\n    none: null\n\n# about\nother: ~\n",
        "plugins:\n  on:\n  - a  # first\n  # - b\n  off: []\nservers:\n  a: |\n    text\nz: 1\n",
        "---\nplugins: {on: [a, b]}\nservers: {}\n",
        "plugins:   # later\nservers:\n  a:\nhooks:\n  Stop:\n    - name: mine\n      x: 1\n",
        "base: &b {x: 1}\nservers:\n  a: *b\nplugins:\n  on: []\n",
        "# only a comment\n",
    ],
}
SAVED_AS = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "unended": lambda text: text.rstrip("\n"),
}


def edits(format):
    return [
        SetValue(PATH, ("servers", "cu"), {"command": 'C:\\a "b"', "args": ["é"], "env": {"A": "1"}}, format),
        SetValue(PATH, ("servers", "cu", "timeout"), 5, format, overwrite=False),
        AddToList(PATH, ("plugins", "on"), "cu", format),
        AddToList(PATH, ("hooks", "Stop"), {"hooks": [{"type": "tool", "input": {"a": "${b}"}}]}, format),
    ]


def changed(content, format, change):
    data = values.unshared(formats.load(PATH, content, format))
    change(data)
    return formats.rewrite(PATH, content, format, data)


def is_within(part, whole):
    remaining = iter(whole)
    return all(byte in remaining for byte in part)


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize(
    ("format", "text"), [(key, text) for key, texts in LAYOUTS.items() for text in texts]
)
def test_edits_only_add_and_their_retraction_leaves_the_same_bytes(format, text, saved):
    before = SAVED_AS[saved](text).encode()
    original = formats.load(PATH, before, format)
    after = changed(before, format, lambda data: [values.apply(data, edit) for edit in edits(format)])
    assert formats.load(PATH, after, format)["servers"]["cu"]["command"] == 'C:\\a "b"'
    assert is_within(before, after)
    assert after.count(b"\r\n") == (after.count(b"\n") if b"\r\n" in before else 0)
    back = changed(after, format, lambda data: [values.retract(data, e, original, []) for e in edits(format)])
    assert back == before


@pytest.mark.parametrize("off", ["[cu]", "[a, cu]", "[cu, a]", "\n    - cu", "\n    - a # mine\n    - cu"])
def test_an_item_leaves_a_yaml_list_and_comes_back(off):
    before = f"plugins:\n  off: {off}\nz: 1 # end\n".encode()
    original, edit = (
        formats.load(PATH, before, "yaml"),
        RemoveFromList(PATH, ("plugins", "off"), "cu", "yaml"),
    )
    after = changed(before, "yaml", lambda data: values.apply(data, edit))
    assert formats.load(PATH, after, "yaml")["plugins"]["off"] == (["a"] if "a" in off else [])
    assert after.count(b"#") == before.count(b"#")
    back = changed(after, "yaml", lambda data: values.retract(data, edit, original, []))
    assert sorted(formats.load(PATH, back, "yaml")["plugins"]["off"]) == sorted(original["plugins"]["off"])


def test_a_yaml_list_that_an_alias_shares_is_not_edited():
    with pytest.raises(CuError, match="cannot edit safely"):
        changed(b"a: &x [1]\nb: *x\n", "yaml", lambda data: data["b"].append(2))


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("json", '{\n"key": "sk-secret",\n// no\n}'),
        ("jsonc", '{ /* a\n */ "key": "sk-secret"\n"b": 1}'),
        ("toml", "a = 1\n\nkey = sk-secret\n"),
        ("yaml", "a: 1\nkey: sk-secret\nkey: sk-secret\n"),
        ("yaml", "a: 1\nb: 2\n\tkey: sk-secret\n"),
    ],
)
def test_a_syntax_error_names_its_line_and_quotes_no_value(format, text):
    with pytest.raises(CuError, match=r"/config .*line 3") as raised:
        formats.load(PATH, text.encode(), format)
    assert "sk-secret" not in str(raised.value)


names = st.sampled_from(["a", "b", "c.d", "é #", "true"])
scalars = st.booleans() | st.integers(0, 3) | st.text("ab #:-,'\"\\[{é", max_size=4)
tables = st.dictionaries(
    names,
    st.recursive(
        scalars | st.lists(scalars, max_size=3),
        lambda inner: st.dictionaries(names, inner, min_size=1),
        max_leaves=5,
    ),
    min_size=1,
)


@pytest.mark.parametrize("format", LAYOUTS)
@settings(max_examples=150)
@given(old=tables, new=tables)
def test_any_data_can_be_rewritten_into_any_other(format, old, new):
    before = formats.syntax(format).render(values.unshared(old)).encode()
    after = formats.load(PATH, formats.rewrite(PATH, before, format, values.unshared(new)), format)
    assert json.dumps(after, sort_keys=True) == json.dumps(new, sort_keys=True)
