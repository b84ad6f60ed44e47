import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from cu_core.doctor import tcc
from cu_core.runtimes.codex import locations
from cu_core.runtimes.codex.chrome import EXTENSION_ID, HOST_MANIFEST, chrome_checks
from support.codex_app import APP_STORE, VERSION


def doctor(home, *flags, **variables):
    done = home.cu("doctor", "--json", *flags, **variables)
    report = json.loads(done.stdout)
    failures = [check for check in report["checks"] if check["status"] == "fail"]
    assert done.returncode == bool(failures) != report["ok"] and all(check["fix"] for check in failures)
    return {check["name"]: check for check in report["checks"]}


def failed(checks):
    return [name for name, check in checks.items() if check["status"] == "fail"]


@pytest.fixture
def chrome(app, home):
    home.write(f".config/google-chrome/Profile 1/Extensions/{EXTENSION_ID}/1.0/manifest.json", "{}")
    home.write(f".config/google-chrome/NativeMessagingHosts/{HOST_MANIFEST}", '{"path": "/bin/sh"}')
    home.write(app.codex_home / "auth.json", '{"OPENAI_API_KEY": null, "tokens": {"access_token": "s3cret"}}')


def test_the_built_in_runtime_runs_a_cell(home):
    checks = doctor(home, "--tcc")
    assert checks["runtime"]["detail"].startswith("builtin (auto; not codex")
    assert checks["cell"]["status"] == checks["privacy permissions"]["status"] == "ok"


def test_bad_settings_fail_and_a_bad_flag_is_wrong_usage(home):
    assert home.cu("doctor", "--runtime", "nope").returncode == 2
    assert failed(doctor(home, "--tcc", CU_RUNTIME="nope")) == ["runtime"]
    home.configure("polcy = 'safe'")
    assert "Did you mean policy" in doctor(home)["settings"]["detail"]


def test_a_working_codex_runtime_is_really_tried_and_the_report_can_be_shared(app, chrome, home):
    app.install("latest")
    done = home.cu("doctor", "--runtime", "codex", CU_RUNTIME="builtin")
    assert done.returncode == 0, done.stdout
    for line in (f"chatgpt app: {VERSION}", "latest: not a version", "apps: 1 found", "browsers: 1 found"):
        assert line in done.stdout
    assert "s3cret" not in done.stdout and str(home.path) not in done.stdout
    assert len(app.events("cell")) == 3 and app.events("turn ended")


def test_each_part_of_chrome_s_set_up_fails_with_its_fix(app, home):
    assert not failed(doctor(home, CU_CHROME="off"))
    home.write(app.codex_home / "auth.json", '{"OPENAI_API_KEY": "s3cret"}')
    app.behave(browserError="Codex auth token is unavailable")
    checks = doctor(home)
    assert failed(checks) == ["chrome extension", "chrome native host", "chatgpt sign-in", "browsers"]
    assert all("--runtime builtin --chrome" in checks[name]["fix"] for name in failed(checks))
    assert "s3cret" not in json.dumps(checks)


def test_a_closed_chrome_folder_names_the_permission_and_not_a_missing_extension(home, monkeypatch):
    def refuse(folder):
        raise PermissionError(1, "Operation not permitted")

    monkeypatch.setenv("CODEX_HOME", str(home.path))
    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", refuse)
        extension, _ = chrome_checks(install=None)
    assert extension.status == "warn" and "Full Disk Access" in extension.fix


def test_the_app_s_own_chrome_checks_are_believed(app, chrome, home):
    scripts = app.resources / "plugins/openai-bundled/plugins/chrome/scripts"
    say = "if (process.argv.slice(2).join() === '--browser,chrome,--json') console.log('{}'); process.exit(1)"
    home.write(scripts / "check-extension-installed.js", say.format('{"installed": true, "enabled": false}'))
    home.write(scripts / "check-native-host-manifest.js", say.format('{"correct": false}'))
    checks = doctor(home)
    assert failed(checks) == ["chrome extension", "chrome native host"]
    assert "turned off" in checks["chrome extension"]["detail"]


def test_what_is_wrong_with_the_codex_runtime_is_named(app, chrome, home):
    app.behave(appError="Computer Use server error -10009: Computer Use permissions are not granted")
    home.write(APP_STORE, '{"approvedBundleIdentifiers": ["com.mitchellh.ghostty"]}')
    checks = doctor(home)
    assert failed(checks) == ["always-allowed apps", "apps"]
    assert "apps revoke com.mitchellh.ghostty" in checks["always-allowed apps"]["fix"]
    assert "Accessibility" in checks["apps"]["fix"]
    app.install(VERSION, {"CUA_REPL_NODE_REPL_PATH": "/bin/false"})
    assert "exit code 1" in doctor(home)["runtime process"]["detail"]
    shutil.rmtree(app.cache)
    assert failed(doctor(home, CU_CHROME="off")) == ["chatgpt app"]


def test_privacy_checks_read_the_database_and_the_service_s_folder(home, monkeypatch):
    """With a database made here: macOS itself is not tested."""
    monkeypatch.setenv("HOME", str(home.path))
    monkeypatch.setattr(tcc, "SYSTEM_DATABASE", home.path / "Application Support TCC.db")
    assert tcc.service_permission("Accessibility").status == tcc.app_data("Ghostty").status == "warn"
    with closing(sqlite3.connect(tcc.SYSTEM_DATABASE)) as database, database:
        database.execute("CREATE TABLE access (service, client, auth_value)")
        for service, value in (("kTCCServiceAccessibility", 2), ("kTCCServiceScreenCapture", 0)):
            database.execute("INSERT INTO access VALUES (?, ?, ?)", (service, locations.SERVICE_ID, value))
    assert [tcc.service_permission(name).status for name in ("Accessibility", "Screen Recording")] == [
        "ok",
        "fail",
    ]
    locations.service_container().mkdir(parents=True)
    assert tcc.app_data("Ghostty").status == "ok"


@pytest.mark.parametrize(("version", "is_offered"), [(26, True), (27, False)])
def test_full_disk_access_is_offered_only_where_it_opens_the_database(home, monkeypatch, version, is_offered):
    monkeypatch.setenv("HOME", str(home.path))
    monkeypatch.setattr(tcc, "SYSTEM_DATABASE", home.path / "closed.db")
    monkeypatch.setattr(tcc, "macos_version", lambda: version)
    assert ("Full Disk Access" in tcc.service_permission("Accessibility").detail) == is_offered
