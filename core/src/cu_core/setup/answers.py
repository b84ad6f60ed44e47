"""Settles what setup is to do: from flags first, then the person's answers, then what was chosen last time."""

import os
from pathlib import Path

from msgspec import Struct

from cu_core.contract.edits import SetupContext
from cu_core.errors import CuError, UsageError
from cu_core.plugins.manager import Plugins
from cu_core.settings import config_path, load_settings, parse_config
from cu_core.setup import chooser, missing_adapters
from cu_core.setup.context import relay_command, remembered_variables, variable_of
from cu_core.setup.record import Installation, installations
from cu_core.system.shared_files import WatchedFile


class Answers(Struct):
    """The choices for one run of setup. A field is None until a flag or the person sets it."""

    harnesses: list[str]
    project: Path | None
    pre_allow: bool | None
    instructions: bool | None
    settings: dict[str, object]
    """The settings that were chosen in this run, and no others."""

    def context(self, harness: str, exported: dict[str, str]) -> SetupContext:
        earlier = self._earlier(harness)
        last = earlier.context if earlier else SetupContext(harness, [], {})
        # A saved variable would override the setting that was just chosen.
        superseded = [variable_of(key) for key in self.settings]
        emptied = [name for name, value in os.environ.items() if not value]
        remembered = remembered_variables(earlier, without=superseded + emptied) if earlier else {}
        return SetupContext(
            harness,
            relay_command(harness),
            dict(sorted({**remembered, **exported}.items())),
            pre_allow=last.pre_allow if self.pre_allow is None else self.pre_allow,
            project=self.project,
            instructions=last.instructions if self.instructions is None else self.instructions,
        )

    def changed_settings(self) -> dict[str, object]:
        saved = _saved_settings()
        return {key: value for key, value in self.settings.items() if saved.get(key) != value}

    def check(self, plugins: Plugins) -> None:
        for name in self.harnesses:
            if name not in plugins.harnesses():
                raise UsageError(missing_adapters.no_adapter(name, plugins))
        runtimes = ["auto", *plugins.runtimes()]
        if self.settings.get("runtime", "auto") not in runtimes:
            raise UsageError(
                f"there is no runtime {self.settings['runtime']!r}. Choose from {', '.join(runtimes)}."
            )

    def choose_harnesses(self, plugins: Plugins, *, asking: bool) -> None:
        for name in missing_adapters.found_without_adapter(plugins):
            print(missing_adapters.no_adapter(name, plugins))
        offered = {
            name: each
            for name, each in plugins.harnesses().items()
            if each.has_project_scope or not self.project
        }
        if not offered:
            raise CuError(
                "no harness adapter is installed" + (" that has a project scope" if self.project else "")
            )
        found = [name for name, each in offered.items() if self._earlier(name) or each.detect()]
        self.harnesses = chooser.choose_harnesses(offered, found) if asking else found
        if not self.harnesses:
            raise UsageError(f"no harness was found. Pass --agent NAME ({', '.join(offered)}).")

    def ask_the_rest(self, plugins: Plugins) -> None:
        settings = load_settings()
        if "runtime" not in self.settings:
            names = [name for name in plugins.runtimes() if name != "command" or settings.runtime_command]
            if (runtime := chooser.choose_runtime(["auto", *names], settings.runtime)) != settings.runtime:
                self.settings["runtime"] = runtime
        for key, current in (("chrome", settings.chrome), ("audio", settings.audio)):
            if (
                key not in self.settings
                and chooser.confirm(*chooser.SWITCHES[key], default=current) != current
            ):
                self.settings[key] = not current
        if self.pre_allow is None:
            earlier = [found.context.pre_allow for name in self.harnesses if (found := self._earlier(name))]
            self.pre_allow = chooser.confirm(*chooser.SWITCHES["pre_allow"], default=any(earlier))
        chosen = [plugins.harnesses()[name] for name in self.harnesses]
        affected = [harness.title for harness in chosen if harness.subagents_need_cross_turn]
        if affected and "cross_turn" not in {**_saved_settings(), **self.settings}:
            question, consequence = chooser.SWITCHES["cross_turn"]
            self.settings["cross_turn"] = chooser.confirm(
                question, consequence.format(affected[0]), default=False
            )

    def _earlier(self, harness: str) -> Installation | None:
        for each in reversed(installations()):
            is_here = all(os.environ.get(name) == value for name, value in each.variables.items())
            if is_here and (each.context.harness, each.context.project) == (harness, self.project):
                return each
        return None


def _saved_settings() -> dict[str, object]:
    return parse_config(config_path(), WatchedFile(config_path(), bytes).read())
