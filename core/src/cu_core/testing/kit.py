"""The tests that every harness adapter should pass."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any
from unittest import mock

import pytest

from cu_core.contract.approval import Decision
from cu_core.contract.edits import ValueEdit, WriteFile
from cu_core.plugins.loading import load_plugins
from cu_core.setup.context import relay_command
from cu_core.setup.record import Installation, installations
from cu_core.testing import entries, probe
from cu_core.testing.harness import FakeHarness, fake_harness
from cu_core.testing.sandbox import Sandbox


class AdapterKit:
    """Subclass it under a name that starts with `Test`, and set `harness`."""

    harness: str
    existing_files: Mapping[str, str] = {}
    """The user's own configuration before setup, by path from the home folder."""
    reports_interrupts = True
    """False if the harness reports an interrupted turn as it does any other."""

    def call_meta(self, harness: FakeHarness, session: str, turn: str) -> Mapping[str, Any]:
        """The `_meta` of the harness's next `js` call. Send any report that comes before a call here."""
        return {}

    def end_turn(self, harness: FakeHarness, session: str, turn: str, *, interrupted: bool) -> None:
        """Report a turn's end as the harness does. Unless this is overridden, turns must end when idle."""

    def answer(self, method: str, params: dict[str, Any], decision: Decision) -> object:
        """The harness's reply when a person chooses `decision`; None for a method that it does not know."""
        if method != "elicitation/create":
            return None
        return (
            {"action": "cancel"}
            if decision == "cancel"
            else {"action": "accept", "content": {"decision": decision}}
        )

    @pytest.fixture
    def sandbox(self, tmp_path: Path) -> Sandbox:
        sandbox = Sandbox(tmp_path.resolve())
        for name, text in self.existing_files.items():
            sandbox.write(name, text)
        return sandbox

    def set_up(self, sandbox: Sandbox, *flags: str, status: int = 0) -> str:
        return sandbox.cu("setup", "--agent", self.harness, "--yes", *flags, status=status)

    def connect(
        self, sandbox: Sandbox, decisions: list[Decision], **variables: str
    ) -> AbstractContextManager[FakeHarness]:
        """Each question that the relay asks takes the first of `decisions` off the list."""

        def answer(method: str, params: dict[str, Any]) -> object:
            if not decisions:
                raise AssertionError(f"one question too many: {method} {params}")
            if (result := self.answer(method, params, decisions[0])) is not None:
                del decisions[0]
            return result

        environment = {**sandbox.environment, "CU_RUNTIME": "probe", "CU_PROMPTS": "harness", **variables}
        return fake_harness(relay_command(self.harness), environment, answer)

    def js(self, harness: FakeHarness, code: str = "1", turn: str = "turn-1") -> str:
        return harness.call("js", {"code": code}, self.call_meta(harness, "session-1", turn))

    def test_setup_can_be_repeated_changed_and_undone_byte_for_byte(self, sandbox: Sandbox) -> None:
        before = sandbox.files()
        self.set_up(sandbox, "--dry-run")
        assert sandbox.files() == before, "a dry run wrote something"
        assert "connected" in self.set_up(sandbox)
        after = sandbox.files()
        assert after != before
        assert "already set up" in self.set_up(sandbox, "--dry-run")
        self.set_up(sandbox, "--approval", "auto")
        self.set_up(sandbox, "--approval", "ask")
        assert sandbox.files() == after, "pre-allowing the tools was not taken back"
        sandbox.cu("uninstall", "--agent", self.harness, "--yes")
        assert sandbox.files() == before, "uninstall left something behind"

    def test_the_user_s_additions_survive_setup_and_the_entry_goes_at_uninstall(
        self, sandbox: Sandbox
    ) -> None:
        self.set_up(sandbox)
        with mock.patch.dict(os.environ, sandbox.environment, clear=True):
            (installation,) = installations()
        places = _places_of_the_server(installation)
        for place in places:
            entries.add_a_key(place)
        if places:
            sandbox.environment["CU_HEADLESS"] = "1"  # So that the entry has to change.
            self.set_up(sandbox)
        for place in places:
            found = list(entries.server_entries(entries.read(place)))
            assert len(found) == 1, (
                f"{place.path} now registers cu {len(found)} times. For a list, use SetEntry."
            )
            assert entries.ADDED_KEY in found[0], "setup dropped a key that the user had added"
        sandbox.cu("uninstall", "--agent", self.harness, "--yes")
        left = [name for name, content in sandbox.files().items() if b"--harness" in (content or b"")]
        assert not left, "uninstall left the server's entry behind"

    def test_project_scope_is_honoured_or_refused(self, sandbox: Sandbox) -> None:
        before = sandbox.files()
        if load_plugins().harnesses()[self.harness].has_project_scope:
            self.set_up(sandbox, "--scope", "project")
            changed = [
                (name, content) for name, content in sandbox.files().items() - before.items() if content
            ]
            assert any(name.startswith("project/") or b"project" in content for name, content in changed)
            sandbox.cu("uninstall", "--scope", "project", "--yes")
        else:
            assert "no project scope" in self.set_up(sandbox, "--scope", "project", status=1)
        assert sandbox.files() == before

    def test_doctor_finds_no_fault_after_setup(self, sandbox: Sandbox) -> None:
        self.set_up(sandbox)
        with mock.patch.dict(os.environ, sandbox.environment, clear=True):
            (installation,) = installations()
            checks = load_plugins().doctor(installation.context)
        assert [check for check in checks if check.status == "fail"] == []

    def test_each_turn_ends_once_with_its_reason(self, sandbox: Sandbox) -> None:
        reports = type(self).end_turn is not AdapterKit.end_turn
        expected = (
            ["stop", "interrupt" if self.reports_interrupts else "stop"] if reports else ["idle", "idle"]
        )
        with self.connect(sandbox, [], **({} if reports else {"CU_IDLE_TURN_MS": "50"})) as harness:
            for count, turn in enumerate(["turn-1", "turn-2"], 1):
                assert "ran" in self.js(harness, turn=turn)
                self.end_turn(harness, "session-1", turn, interrupted=count == 2)
                assert sandbox.turn_ends(count) == expected[:count]
        assert sandbox.turn_ends(2) == expected

    def test_an_approval_lasts_for_the_conversation_and_a_dismissal_does_not(self, sandbox: Sandbox) -> None:
        decisions: list[Decision] = ["cancel", "session"]
        with self.connect(sandbox, decisions) as harness:
            with pytest.raises(AssertionError, match="not approved"):
                self.js(harness, probe.USE_SITE)
            for turn in ("turn-2", "turn-3"):
                assert "ran" in self.js(harness, probe.USE_SITE, turn)
        assert decisions == []

    def test_a_denial_is_not_asked_about_again(self, sandbox: Sandbox) -> None:
        decisions: list[Decision] = ["deny", "session"]
        with self.connect(sandbox, decisions) as harness:
            for _ in range(2):
                with pytest.raises(AssertionError, match="The user denied it"):
                    self.js(harness, probe.USE_SITE)
        assert decisions == ["session"]


def _places_of_the_server(installation: Installation) -> list[ValueEdit]:
    """One edit for each file of the user's that registers the server. A shim has none: its own file does that."""
    files = {edit.path: edit for edit in installation.edits if isinstance(edit, ValueEdit)}
    places = [edit for edit in files.values() if any(entries.server_entries(entries.read(edit)))]
    has_shim = any(isinstance(edit, WriteFile) and "--harness" in edit.content for edit in installation.edits)
    assert places or has_shim, "no edit holds context.command"
    return places
