"""The page scripts and the kernel's scripts are written as modules, but each set runs joined in one scope."""

from collections import Counter

import pytest
import tree_sitter_javascript
from tree_sitter import Language, Parser

from cu_core.browser.chromium import activity, browser_ui
from cu_core.browser.chromium.document import PAGE_SCRIPTS
from cu_core.runtimes.builtin.kernel.rewrite import _bound_names
from cu_core.system.js_modules import join_modules
from support.home import ROOT

PAGE = ROOT / "core/src/cu_core/browser/chromium/page"
KERNEL = ROOT / "core/src/cu_core/runtimes/builtin/kernel/js"
SCOPES = {
    "kernel": [*KERNEL.rglob("*.js")],
    **{name: [*(PAGE / name).glob("*.js")] for name in (".", "activity", "browser_ui")},
}
each_scope = pytest.mark.parametrize("folder", [PAGE, KERNEL], ids=["page", "kernel"])


def parse(source):
    root = Parser(Language(tree_sitter_javascript.language())).parse(source.encode()).root_node
    assert not root.has_error
    return root


def names_declared_twice(files):
    names = Counter()
    for statement in parse(join_modules(files)).named_children:
        if statement.type.endswith("_declaration"):
            declarators = [each for each in statement.children if each.type == "variable_declarator"]
            for each in declarators or [statement]:
                names.update(_bound_names(each.child_by_field_name("name")))
    return [name for name, count in names.items() if count > 1]


def tokens(node, *left_out):
    if node.type in left_out:
        return []
    return (
        [token for child in node.children for token in tokens(child, *left_out)]
        if node.children
        else [node.text]
    )


@pytest.mark.parametrize("scope", SCOPES)
def test_no_two_files_declare_the_same_name(scope):
    """Modules may, but once they are joined the later of two functions would replace the earlier in silence."""
    assert names_declared_twice(SCOPES[scope]) == []


def test_a_name_that_is_declared_twice_is_found(tmp_path):
    (tmp_path / "one.js").write_text("export function f() {}\nconst a = 1, { b } = a;\nclass C {}\n")
    (tmp_path / "two.js").write_text("function f() { let a; }\nlet b, C;\n")
    assert names_declared_twice(tmp_path.glob("*.js")) == ["f", "b", "C"]


@each_scope
def test_joining_drops_only_imports_exports_and_comments(folder):
    for file in folder.rglob("*.js"):
        written = tokens(parse(file.read_text("utf-8")), "comment", "import_statement", "export")
        assert tokens(parse(join_modules([file])), "comment") == written, file.name


@pytest.mark.parametrize(
    "scope, loaded",
    [(".", PAGE_SCRIPTS), ("activity", activity._SCRIPTS), ("browser_ui", browser_ui._SCRIPTS)],
)
def test_every_page_script_is_loaded(scope, loaded):
    assert sorted(loaded) == sorted(file.stem for file in SCOPES[scope])
