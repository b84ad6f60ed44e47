"""Any configured command as the runtime, such as `ssh vm cu runtime`. Approvals are still asked here."""

import os

from cu_core import (
    BUILTIN_SURFACE,
    Check,
    CuError,
    Launch,
    Runtime,
    Settings,
    Surface,
    clean_environment,
    config_path,
    find_program,
    hookimpl,
)

# How ssh and the container tools find their agent, their daemon and their config.
_TRANSPORT_VARIABLES = """SSH_AUTH_SOCK SSH_ASKPASS SSH_ASKPASS_REQUIRE KRB5CCNAME KUBECONFIG DOCKER_HOST DOCKER_CONTEXT
    DOCKER_CONFIG DOCKER_CERT_PATH DOCKER_TLS_VERIFY CONTAINER_HOST CONTAINER_CONNECTION"""


class CommandRuntime(Runtime):
    """Runs the command in the `runtime_command` setting."""

    name = "command"

    def surface(self, settings: Settings) -> Surface:
        return BUILTIN_SURFACE

    def launch(self, settings: Settings) -> Launch:
        for check in self.checks(settings):
            if check.status == "fail":
                raise CuError(f"precondition failed: no Computer Use surface: {check.detail}. {check.fix}")
        program, *arguments = settings.runtime_command
        transport = {name: os.environ[name] for name in _TRANSPORT_VARIABLES.split() if name in os.environ}
        return Launch([os.path.expanduser(program), *arguments], {**clean_environment(), **transport})

    def checks(self, settings: Settings) -> list[Check]:
        """Check that the program exists. Its arguments are not shown, since they can hold a secret."""
        fix = (
            f'In {config_path()}, give one word to an item: runtime_command = ["ssh", "vm", "~/.local/bin/cu", "runtime"]'
            ". In CU_RUNTIME_COMMAND, put commas between them."
        )
        if not settings.runtime_command:
            return [Check("command", "fail", "runtime_command is not set", fix)]
        program = os.path.expanduser(settings.runtime_command[0])
        if found := find_program(program):
            return [Check("command", "ok", found)]
        return [Check("command", "fail", f"there is no program {program!r}", fix)]


@hookimpl
def cu_runtimes() -> list[Runtime]:
    return [CommandRuntime()]
