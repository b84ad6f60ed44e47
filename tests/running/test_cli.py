import signal
import subprocess

import pytest

from cu_core.cli import COMMANDS
from support.home import CU
from support.terminal import Terminal
from support.waiting import until


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(shared_home, command):
    done = shared_home.cu(command, "--help")
    assert done.returncode == 0 and "example" in done.stdout


def test_wrong_usage_exits_with_2(home):
    assert home.cu("--version").stdout.startswith("cu 0.")
    for arguments in ([], ["nope"], ["run"], ["log", "-n", "-1"], ["sites", "allow"]):
        done = home.cu(*arguments)
        assert done.returncode == 2 and done.stderr and "Traceback" not in done.stderr


def test_bash_completes_commands_and_flags(home):
    script = home.write("completion", home.cu("completion", "bash").stdout)
    complete = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _shtab_cu; echo "${COMPREPLY[@]}"'
    assert home.run("bash", "-c", complete, script, "cu", "sit").stdout == "sites\n"
    assert home.run("bash", "-c", complete, script, "cu", "setup", "--dry").stdout == "--dry-run\n"


def test_ctrl_c_and_a_closed_pipe_are_quiet(home):
    # A test run that was started in the background ignores SIGINT, and its children would inherit that.
    command = ["env", "--default-signal=INT", CU, "run", "for (;;);"]
    with subprocess.Popen(command, env=home.env, stderr=subprocess.PIPE) as running:
        until(lambda: home.processes("builtin.kernel"))
        running.send_signal(signal.SIGINT)
        assert running.wait() == 130 and running.stderr.read() == b""
    until(lambda: not home.processes())
    assert home.run("sh", "-c", f"""{CU} run '"x\\n".repeat(19000)' | true""").stderr == ""


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_no_color_is_honoured(home, variables, coloured):
    terminal = Terminal(home, CU, "setup", **variables)
    terminal.wait_for("Claude Code")
    assert ("\x1b[38;" in terminal._tmux("capture-pane", "-p", "-e")) == coloured


def test_code_that_is_not_utf_8_is_refused_in_one_line(home):
    done = home.cu("run", "'caf\udce9'")
    assert done.returncode == 1 and done.stderr == "cu: the code is not UTF-8 text. Save it as UTF-8.\n"
