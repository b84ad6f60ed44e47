"""The two facts about plugins that every `cu browser` command needs.

Loading the plugins takes longer than a whole command, so the facts are kept in a file. They are worked out again
once a package has been installed or removed, or a plugin's files or the settings have changed.
"""

import json
import os
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout, suppress
from typing import NamedTuple

from cu_core.system import paths


class PluginSummary(NamedTuple):
    watches_operations: bool
    agent_variables: list[str]


def plugin_summary() -> PluginSummary:
    # Without -P, the first entry is the script's folder or the current one.
    sources = [*sys.path[0 if sys.flags.safe_path else 1 :], str(paths.config_dir() / "config.toml")]
    key = [sources, os.environ.get("CU_DISABLED_PLUGINS")]
    file = paths.state_dir() / "run" / "plugin-summary.json"
    with suppress(OSError, ValueError, LookupError, TypeError):
        cached = json.loads(file.read_bytes())
        if cached["key"] == key and cached["times"] == _modification_times(cached["times"]):
            return PluginSummary(*cached["summary"])

    from cu_core.contract.known_harnesses import KNOWN_AGENT_VARIABLES
    from cu_core.errors import FileProblem
    from cu_core.plugins.loading import load_plugins
    from cu_core.system.shared_files import write_atomically

    with redirect_stdout(sys.stderr):  # A plugin may print, and the command's output may be JSON.
        times, plugins = _modification_times(sources), load_plugins()
    named = (variable for harness in plugins.harnesses().values() for variable in harness.agent_variables)
    summary = PluginSummary(
        plugins.for_harness(None).watches_operations, sorted({*KNOWN_AGENT_VARIABLES, *named})
    )
    if not any(plugin.error for plugin in plugins.all):  # A broken plugin is tried, and named, each time.
        times |= _modification_times(file for plugin in plugins.all for file in plugin.files)
        with suppress(OSError, FileProblem):
            paths.run_dir()
            write_atomically(file, json.dumps({"key": key, "times": times, "summary": summary}).encode())
    return summary


def _modification_times(files: Iterable[str]) -> dict[str, int]:
    return {file: os.stat(file).st_mtime_ns if os.path.exists(file) else 0 for file in files}
