"""Settles what setup is to do: from flags first, then the person's answers, then what was chosen last time."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, structs

from cu_core.contract.edits import SetupContext
from cu_core.drivers.runtime import explain_choice
from cu_core.errors import CuError, UsageError
from cu_core.plugins.manager import Plugins
from cu_core.settings import Settings, config_path, load_settings, parse_config
from cu_core.setup import chooser, missing_adapters
from cu_core.setup.context import relay_command, remembered_variables, variable_of
from cu_core.setup.plans import make_plan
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
    recommends_pre_allow: bool = False
    """Whether a harness that has no earlier answer gets cu's tools pre-allowed."""
    removals: list[Installation] = []
    """What was set up, and has been unticked."""

    def context(self, harness: str, exported: dict[str, str]) -> SetupContext:
        earlier = self._earlier(harness)
        last = earlier.context if earlier else SetupContext(harness, [], {}, self.recommends_pre_allow)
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
        set_up = {name: earlier for name in offered if (earlier := self._earlier(name))}
        found = [name for name, each in offered.items() if name in set_up or each.detect()]
        if not (asking or found):
            raise UsageError(f"no harness was found. Pass --agent NAME ({', '.join(offered)}).")
        self.harnesses = chooser.choose_harnesses(offered, set_up, found) if asking else found
        self.removals = [earlier for name, earlier in set_up.items() if name not in self.harnesses]
        if not (self.harnesses or self.removals):
            raise CuError("no harness was chosen, so nothing was changed")

    def can_pre_allow(self, plugins: Plugins, harness: str) -> bool:
        """Whether the harness has a prompt of its own for each call, which setup can turn off."""
        with suppress(CuError):
            context = self.context(harness, {})
            on, off = (make_plan(plugins, structs.replace(context, pre_allow=each)) for each in (True, False))
            return on.installation.edits != off.installation.edits
        return False

    def ask_options(self, plugins: Plugins) -> None:
        """Only those that mean something on this machine, and for these harnesses."""
        runtimes = _usable_runtimes(plugins, self._effective())
        if len(runtimes) > 1:
            self._choose("runtime", chooser.choose_runtime(["auto", *runtimes], self._effective().runtime))
        settings, switches = self._effective(), {}
        if prompting := [name for name in self.harnesses if self.can_pre_allow(plugins, name)]:
            switches["pre_allow"] = all(self.context(name, {}).pre_allow for name in prompting)
        switches["chrome"] = settings.chrome
        if settings.audio or explain_choice(plugins.runtimes(), settings).runtime == "codex":
            switches["audio"] = settings.audio
        if any(plugins.harnesses()[name].subagents_need_cross_turn for name in self.harnesses):
            switches["cross_turn"] = settings.cross_turn
        for key, is_on in chooser.choose_switches(switches).items():
            if key == "pre_allow":
                self.pre_allow = is_on
            else:
                self._choose(key, is_on)

    def _effective(self) -> Settings:
        return structs.replace(load_settings(), **self.settings)

    def _choose(self, key: str, value: object) -> None:
        if value != getattr(self._effective(), key):
            self.settings[key] = value

    def _earlier(self, harness: str) -> Installation | None:
        for each in reversed(installations()):
            is_here = all(os.environ.get(name) == value for name, value in each.variables.items())
            if is_here and (each.context.harness, each.context.project) == (harness, self.project):
                return each
        return None


def _saved_settings() -> dict[str, object]:
    return parse_config(config_path(), WatchedFile(config_path(), bytes).read())


def _usable_runtimes(plugins: Plugins, settings: Settings) -> list[str]:
    """The one in use, and any other that is not known to be missing or unfit here."""
    unfit = [
        name
        for name, each in plugins.runtimes().items()
        if (found := each.availability(settings)) and not found.suits_auto
    ]
    unfit += [] if settings.runtime_command else ["command"]
    return [name for name in plugins.runtimes() if name == settings.runtime or name not in unfit]
