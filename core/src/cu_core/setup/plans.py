"""Asks an adapter for its edits, and says what they would do."""

from pathlib import Path

from msgspec import Struct, structs

from cu_core.contract.edits import FileEdit, Note, SetupContext, WriteFile
from cu_core.desktop.wayland_files import desktop_edits
from cu_core.errors import CuError, FileProblem
from cu_core.plugins.manager import Plugins
from cu_core.setup import commit
from cu_core.setup.changes import Change, by_hand, describe, work_out
from cu_core.setup.context import relay_command, remembered_variables
from cu_core.setup.missing_adapters import no_adapter
from cu_core.setup.record import Installation, record_store
from cu_core.setup.shadowing import Shadow, shadow_of


class Plan(Struct, frozen=True):
    """One harness's edits and notes, before they are applied."""

    title: str
    installation: Installation
    notes: list[Note]
    withheld: list[Shadow]
    """The files that the adapter asked for, and that are left out because they would hide another."""

    def previous(self) -> Installation | None:
        return commit.replaced_by(record_store().read(), self.installation)

    def changes(self) -> list[Change]:
        return work_out(record_store().read(), self.previous(), self.installation)

    def preview(self) -> list[str]:
        """Empty if every file is already as it should be."""
        return describe(self.changes())

    def explain(self, error: CuError) -> str:
        """The error's message and, if a file of the user's is the cause, what to paste into it."""
        path = error.path if isinstance(error, FileProblem) else None
        named = [
            edit for edit in self.installation.edits if edit.path == path and not isinstance(edit, WriteFile)
        ]
        advice = f"\nNothing was changed for {self.title}. Repair that and run setup again"
        return f"{self.title}: {error}{advice}" + (
            f", or do it by hand.\n\n{by_hand(named)}\n" if named else "."
        )


def make_plan(plugins: Plugins, context: SetupContext) -> Plan:
    harness = plugins.harnesses().get(context.harness)
    if harness is None:
        raise CuError(no_adapter(context.harness, plugins))
    if context.project and not harness.has_project_scope:
        raise CuError("it has no project scope. Set it up without --scope project.")
    planned = plugins.plan_setup(context)
    for edit in planned:
        if not (isinstance(edit, Note) or (isinstance(edit, FileEdit) and Path(edit.path).is_absolute())):
            raise CuError(f"its adapter gave {edit!r}, which is not an edit of an absolute path")
    edits = [edit for edit in planned if isinstance(edit, FileEdit)]
    paths = dict.fromkeys(Path(edit.path) for edit in edits)
    withheld = [shadow for path in paths if (shadow := shadow_of(path, context))]
    edits = [edit for edit in edits if all(Path(edit.path) != shadow.path for shadow in withheld)]
    if not edits:
        raise CuError("its adapter planned no edits")
    for_desktop = [] if context.project else desktop_edits()
    edits += [edit for edit in for_desktop if isinstance(edit, FileEdit)]
    try:
        installation = Installation.of(context, edits, harness.config_variables)
    except (TypeError, UnicodeEncodeError) as error:
        raise CuError(f"its edits hold a value that cannot be saved: {error}") from None
    notes = [edit for edit in (*planned, *for_desktop) if isinstance(edit, Note)] + [
        Note(f"Nothing goes in {each.path}, since {each.reader} would read that in place of {each.hidden}.")
        for each in withheld
    ]
    return Plan(harness.title, installation, notes, withheld)


def reapply(plugins: Plugins, installation: Installation) -> list[str]:
    """Sets a harness up again with the remembered answers, asking nothing. Says what changed."""
    if installation.context.is_project_gone:
        return []
    with installation.located() as context:
        environment = remembered_variables(installation)
        plan = make_plan(
            plugins, structs.replace(context, command=relay_command(context.harness), environment=environment)
        )
    if not plan.installation.is_in_place_of(installation):
        raise CuError(
            f"{plan.title} no longer keeps its configuration in {installation.files[0]}. Run cu setup."
        )
    lines = plan.preview()
    return lines + [f"kept your edited copy as {copy}" for copy in commit.install(plan.installation)]
