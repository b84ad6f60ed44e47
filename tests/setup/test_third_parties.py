import inspect
import json
import re

import cu_core
from cu_core.plugins import hookspecs
from support.home import ROOT
from support.plugins import RECORDER, add_plugin

PAGE = (ROOT / "docs/adapters.md").read_text()


def test_every_hook_is_in_the_docs_with_its_arguments():
    hooks = {name: hook for name, hook in vars(hookspecs).items() if hasattr(hook, "cu_spec")}
    wanted = {f"{name}({', '.join(inspect.signature(hook).parameters)})" for name, hook in hooks.items()}
    assert set(re.findall(r"^\| `(cu_\w+\(.*?\))`", PAGE, re.MULTILINE)) == wanted != set()


def test_every_public_name_is_in_the_docs():
    assert [name for name in cu_core.__all__ if not re.search(rf"[`@]{name}\b", PAGE)] == []


def test_the_tutorial_shows_all_of_the_example():
    shown = "\n".join(re.findall(r"```(?:python|toml)\n(.*?)```", PAGE, re.DOTALL)).splitlines()
    for file in (ROOT / "docs/examples/cu-adapter-qwen").glob("*.*"):
        if file.is_file():
            assert [line for line in file.read_text().splitlines() if line not in shown] == []


def test_adapters_lists_version_origin_and_load_errors(home):
    add_plugin(home, "recorder", RECORDER)
    add_plugin(home, "broken", "import nowhere")
    listed = {each["name"]: each for each in json.loads(home.cu("adapters", "--json").stdout)}
    assert listed["codex-cli"]["harnesses"] == ["codex"] and "bundled" in listed["codex-cli"]["origin"]
    assert (
        listed["recorder"]["version"] == "1.0" and str(home.path / "plugins") in listed["recorder"]["origin"]
    )
    assert re.search(
        r"broken .*1\.0.*\n  not loaded: ModuleNotFoundError.*nowhere", home.cu("adapters").stdout
    )
