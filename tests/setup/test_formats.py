"""The editors: only our lines change, and taking them out again leaves what was there."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cu_core.contract.edits import AddToList, RemoveFromList, SetEntry, SetValue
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
    "json5": [
        "// top\n{\n  servers: {\n    'a b': {n: +.5, h: 0xff}, // one\n  },\n  plugins: {on: ['a',]},\n}\n",
        "{$x: Infinity, 'hooks': {Stop: [{name: 'it\\'s'}]}}\n",
    ],
    "toml": [
        '[servers.a]\nenv = {\n  A = "1", # why\n}\n',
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
        "plugins:\n  on: [old]\nz: 1\nplugins:\n  on: [a]\n",
        "key: !!js process.env.KEY\nother: !mine {a: [1]}\n",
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


@pytest.mark.parametrize("header", ["|", "|+", ">", "|2", "|- # why"])
def test_a_last_yaml_block_with_no_newline_keeps_its_value(header):
    before = f"a: 1\nprompt:\n  text: {header}\n    one\n    two".encode()
    after = formats.load(PATH, changed(before, "yaml", lambda data: data.update(z=1)), "yaml")
    assert after == {**formats.load(PATH, before, "yaml"), "z": 1}


def test_an_inline_table_of_several_lines_can_be_added_to_and_taken_from():
    before = b'servers = {\n  a = { command = "x" }, # why\n  b = 1,\n}\n'
    after = changed(before, "toml", lambda data: data["servers"].update(cu={"command": "y"}))
    back = changed(after, "toml", lambda data: data["servers"].pop("cu"))
    assert formats.load(PATH, back, "toml") == formats.load(PATH, before, "toml") and b"# why" in back


def entry(command, format, keys=("servers",), **options):
    value = {"name": "cu", "command": command, "env": {command: "1"}}
    return SetEntry(PATH, keys, "name", value, format, {"timeout": 5}, **options)


@pytest.mark.parametrize(
    ("format", "text", "place"),
    [
        ("toml", '[[servers]]\nname = "a" # mine\n[servers.env]\nA = "1"\n\n[other]\nb = 1\n', {}),
        ("toml", 'servers = [\n  { name = "a" }, # mine\n]\n', {}),
        ("toml", "servers = []\n", {}),
        ("jsonc", '{\n  "servers": [\n    {"name": "a"} // mine\n  ]\n}\n', {}),
        ("json", '[{"name": "a"}]\n', {"keys": ()}),
        ("yaml", "servers:\n- name: a # mine\nz: 1\n", {}),
        ("yaml", "# mine\n- name: a\n  key: !!js process.env.KEY\n", {"keys": ()}),
        ("yaml", "- insert:\n    - name: a\n- id: b\n  disabled: true\n", {"keys": (), "within": "insert"}),
        ("yaml", "# mine\n[]\n", {"keys": (), "within": "insert"}),
    ],
)
def test_an_entry_of_a_list_is_changed_in_place_and_goes_whole(format, text, place):
    old, new = entry("old", format, **place), entry("new", format, **place)
    shape = type(values.empty_for(old))
    original = formats.load(PATH, text.encode(), format, shape)

    def step(content, change):
        data = values.unshared(formats.load(PATH, content, format, shape))
        change(data)
        return formats.rewrite(PATH, content, format, data)

    content = step(text.encode(), lambda data: values.apply(data, old))
    content = step(content, lambda data: values.entry_of(data, old).update(timeout=7, added=True))
    content = step(
        content, lambda data: (values.retract(data, old, original, [new]), values.apply(data, new))
    )
    now = values.entry_of(formats.load(PATH, content, format, shape), new)
    assert now == {**new.entry, "timeout": 7, "added": True} and content.count(b"cu") == 1
    assert step(content, lambda data: values.retract(data, new, original, [])).decode() == text


def test_a_yaml_list_that_an_alias_shares_is_not_edited():
    with pytest.raises(CuError, match="cannot edit safely"):
        changed(b"a: &x [1]\nb: *x\n", "yaml", lambda data: data["b"].append(2))


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("json", '{\n"key": "sk-secret",\n// no\n}'),
        ("jsonc", '{ /* a\n */ "key": "sk-secret"\n"b": 1}'),
        ("toml", "a = 1\n\nkey = sk-secret\n"),
        ("json5", "{\nkey: 'sk-secret'\nb: 1}"),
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
        scalars
        | st.lists(scalars, max_size=3)
        | st.lists(st.dictionaries(names, scalars, min_size=1), max_size=2),
        lambda inner: st.dictionaries(names, inner, min_size=1),
        max_leaves=5,
    ),
    min_size=1,
)


@pytest.mark.parametrize("format", LAYOUTS)
@settings(max_examples=100)
@given(old=tables, new=tables)
def test_any_data_can_be_rewritten_into_any_other(format, old, new):
    before = formats.syntax(format).render(values.unshared(old)).encode()
    after = formats.load(PATH, formats.rewrite(PATH, before, format, values.unshared(new)), format)
    assert json.dumps(after, sort_keys=True) == json.dumps(new, sort_keys=True)
