"""Takes out a file of cu's that hides one of the user's. An earlier cu made it, or the user's file came later."""

from cu_core.errors import FileProblem
from cu_core.plugins.manager import Plugins
from cu_core.setup import commit
from cu_core.setup.plans import Plan, make_plan
from cu_core.setup.record import Installation
from cu_core.setup.shadowing import is_only_our_passage, shadow_of


def mend(plugins: Plugins, installation: Installation) -> list[str]:
    """Change only what is needed for that, and say what was done."""
    with installation.located() as context:
        return [] if context.is_project_gone else _mend(installation, make_plan(plugins, context))


def _mend(installation: Installation, plan: Plan) -> list[str]:
    context = installation.context
    recorded = [shadow for path in installation.files if (shadow := shadow_of(path, context))]
    shadows = [each for each in dict.fromkeys([*recorded, *plan.withheld]) if each.path.exists()]
    before = {each: each.path.read_bytes() for each in shadows if each.path.is_file()}
    if hiding := {each.path for each in recorded}:
        kept = [edit for edit in installation.edits if edit.path not in hiding]
        moved = [edit for edit in plan.installation.edits if edit.path not in installation.files]
        commit.install(Installation.of(context, kept + moved, list(installation.variables)))
    for each in before:
        # It is still there if it came with a clone, from a setup on another machine.
        if is_only_our_passage(each.path) and not each.path.is_symlink():
            try:
                each.path.unlink()
            except OSError as error:
                message = f"{each.path} hides {each.hidden}, and cannot be deleted: {error.strerror}"
                raise FileProblem(each.path, message) from None
    return [
        f"{'emptied' if each.path.exists() else 'deleted'} {each.path}, which held only cu's text, "
        f"and which {each.reader} read in place of {each.hidden}"
        for each, content in before.items()
        if not each.path.exists() or each.path.read_bytes() != content
    ]
