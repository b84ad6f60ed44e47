import shlex

import psutil
import pytest

from cu_core.runtimes.builtin.recording import MAX_STEPS
from support.client import Client
from support.home import CU


@pytest.mark.heavy
def test_ten_thousand_calls_leave_memory_and_open_files_flat(home, site):
    client = Client(home, CU_POLICY="auto")
    client.open(site.page("<button>Go</button>"))
    ours = [psutil.Process(client.process.pid), *home.processes("cu_core")]

    def after(count):
        for number in range(count):
            client.js("await tab.getAXState()" if number % 5 == 0 else f"let value = {{n: {number}}}; value")
        return [(process.memory_info().rss / 2**20, process.num_fds()) for process in ours]

    assert len(ours) == 4
    for _ in range(MAX_STEPS):  # The steps that are remembered for a flow grow up to this limit.
        client.js("await tab.getAXState()")
    for (memory_before, files_before), (memory, files) in zip(after(1000), after(10_000), strict=True):
        assert memory - memory_before <= 3 and files <= files_before + 1


def test_a_cell_may_be_large_up_to_its_limit(agent):
    line = "try { var n = (n ?? 0) + 1 } catch {}\n"
    assert agent.js(line * 25_000 + "n", timeout_ms=80_000) == "25000"
    assert "length <= 1000000" in agent.js_error(line * 30_000)


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("for (;;) cua.listBrowsers()", "more than 1000 calls are waiting"),
        ("for (;;) setTimeout(() => {}, 1e6)", "more than 1000 timers"),
        ("let deep = []; for (let n = 0; n < 1e5; n++) deep = [deep]; await cua.getTab(deep)", "stack"),
        ("await cua.getTab('x'.repeat(65 * 2 ** 20))", "over 64 MiB"),
        ("(() => { for (let chain; ; ) chain = {chain} })()", "memory"),
        (
            "for (let n = 0; n < 21; n++) await nodeRepl.emitImage('data:image/png;base64,iVBORw0KGgoAAAAN')",
            "20 images",
        ),
    ],
)
def test_limits_inside_a_cell(agent, code, told):
    assert told in agent.js_error(code)
    assert agent.js("1") == "1"


def test_too_many_queued_calls_are_refused_at_once(home):
    client = Client(home)
    calls = [client.begin_js("await new Promise(() => {})", timeout_ms=600_000) for _ in range(100)]
    assert "100 calls are already waiting" in client.js_error("1")
    for call in calls:
        client.cancel(call)
    client.request("ping")
    assert client.js("1").endswith("1")


def on_a_bad_disk(home, damage, *arguments):
    """Runs cu with its folder on a small disk of its own, then prints the grants and settings that are left."""
    folder = shlex.quote(str(home.cu_home))
    script = f"""mkdir -p {folder} && mount -t tmpfs -o size=256k none {folder} && cd {folder} &&
        echo '# Mine.' >config.toml && {CU} sites allow kept.test --unattended >/dev/null && {damage}
        "$@"; echo "exit $?"; cat grants.json config.toml; ls -A"""
    return home.run("unshare", "--mount", "--map-root-user", "sh", "-c", script, "sh", CU, *arguments)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("{ cat /dev/zero >filler 2>&-; true; }", "No space left"),
        ('mount -o remount,ro "$PWD"', "Read-only file system"),
    ],
)
def test_a_full_or_read_only_disk_gives_a_clear_error_and_loses_nothing(home, damage, cause):
    for arguments in (["sites", "allow", "new.test", "--unattended"], ["cross-turn", "off"]):
        done = on_a_bad_disk(home, damage, *arguments)
        assert "exit 1" in done.stdout and cause in done.stderr and "Traceback" not in done.stderr
        assert "kept.test" in done.stdout and "# Mine." in done.stdout and ".tmp" not in done.stdout
    assert on_a_bad_disk(home, damage, "run", "6 * 7").stdout.startswith("42\nexit 0")
