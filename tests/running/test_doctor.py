import json

from cu_core.contract.checks import Check
from cu_core.doctor.report import shareable
from support.home import CU
from support.plugins import add_plugin
from support.terminal import Terminal
from support.waiting import until


def doctor(home, **variables):
    done = home.cu("doctor", "--json", timeout=200, **variables)
    checks = {check["name"]: check for check in json.loads(done.stdout)["checks"]}
    failed = {name: check for name, check in checks.items() if check["status"] == "fail"}
    assert done.returncode == bool(failed) and all(check["fix"] for check in failed.values())
    return checks, failed


def test_green_means_that_a_harness_a_page_and_a_window_were_tried(home):
    home.write(".claude.json", '{"primaryApiKey": "s3cret"}')
    home.cu("setup", "--agent", "claude-code", "--yes")
    assert home.cu("desktop", "start").returncode == 0
    home.run("sh", "-c", '"$0" desktop exec -- zenity --info --text Hello >/dev/null 2>&1 &', CU)
    until(lambda: "zenity" in home.cu("run", "await cua.listWindows()").stdout)
    checks, failed = doctor(home, ANTHROPIC_API_KEY="s3cret")
    for name in ("claude-code command", "claude-code files", "cell", "page", "window tree", "window capture"):
        assert checks[name]["status"] == "ok", checks[name]
    assert not failed and "s3cret" not in json.dumps(checks)
    until(lambda: not home.processes("--remote-debugging-pipe"))


def test_each_thing_that_is_broken_fails_with_its_fix(home):
    home.cu("setup", "--agent", "claude-code", "--yes")
    config = home.path / ".claude.json"
    config.write_text(config.read_text().replace('"serve"', '"serf"'))
    add_plugin(home, "broken", "import nothing_like_this")
    checks, failed = doctor(home, CU_CHROME_PATH="false")
    assert "setup --agent claude-code" in failed["claude-code files"]["fix"]
    assert "nothing_like_this" in failed["plugin broken"]["detail"]
    assert "did not start" in failed["page"]["detail"]
    assert "desktop start" in checks["display"]["fix"]


def test_an_adapter_adds_checks_through_the_hook(home):
    home.cu("setup", "--agent", "claude-code", "--yes")
    hook = "def cu_doctor(context): return [Check('mine', 'fail', context.harness, 'Mend it.')]"
    add_plugin(home, "mine", f"from cu_core import Check, hookimpl\n@hookimpl\n{hook}")
    assert doctor(home)[1]["mine"]["detail"] == "claude-code"


def test_a_terminal_is_told_of_the_slow_step(home):
    Terminal(home, CU, "doctor", CU_CHROME_PATH="false").wait_for("Trying the runtime")


def test_an_address_is_shown_without_its_secrets():
    check = shareable(Check("page", "fail", "cannot reach 'wss://me:s3cret@host.test/cdp?token=s3cret' now"))
    assert check.detail == "cannot reach 'wss://host.test/cdp' now"
