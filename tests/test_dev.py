"""`./dev` and the choice of tests on another system, with that system's name faked."""

import os
import re
import sys

import pytest

from support import systems
from support.home import ROOT


@pytest.fixture(params=[("Darwin", "bin"), ("MINGW64_NT-10.0", "Scripts")], ids=["darwin", "win32"])
def dev_elsewhere(request, home):
    """Runs `./dev` where a Debian package is missing, and each tool only prints its name and arguments."""
    name, programs = request.param
    for file in ("dev", "pyproject.toml", "constraints.txt"):
        home.write(f"project/{file}", (ROOT / file).read_bytes())
    for file in ("tests/system-packages/demo.txt", "lint/system-packages.txt"):
        home.write(f"project/{file}", "absent /no/such/file\n")
    home.write("project/lint/package.json", "{}")
    fakes = {"fake/uname": f"echo {name}", "fake/apt-get": "exit 9", f"project/.venv/{programs}/uv": ":"}
    tools = [f"project/.venv/{programs}/{each}" for each in ("pytest", "cu", "ruff", "mypy", "lint-imports")]
    tools += [
        "fake/node",
        "fake/npm",
        *(f"project/lint/node_modules/.bin/{each}" for each in ("eslint", "tsc")),
    ]
    for path, script in {**fakes, **dict.fromkeys(tools, 'echo "${0##*/}" "$@"')}.items():
        home.write(path, f"#!/bin/sh\n{script}\n").chmod(0o755)

    def run(*arguments):
        done = home.run("sh", "dev", *arguments, PATH=f"{home.path}/fake:{os.defpath}", PYTHON=sys.executable)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_dev_asks_for_no_debian_package_elsewhere(dev_elsewhere):
    assert dev_elsewhere("test", "one.py") == "pytest one.py\n"
    assert dev_elsewhere("demo") == "cu demo\n"


def test_lint_elsewhere_checks_types_for_both_systems_and_not_for_linux(dev_elsewhere):
    assert re.findall(r"(?m)^mypy --platform (\w+)", dev_elsewhere("lint")) == ["darwin", "win32"]


def test_the_tests_of_another_system_are_counted_and_not_imported(home):
    done = home.run(
        sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", ROOT / "tests/windows/test_apps.py"
    )
    assert "4 tests need another system" in done.stdout and "4 deselected" in done.stdout


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], ["1 passed", "1 heavy tests were deselected"]),
        (["--numprocesses", "1"], ["1 passed", "1 heavy tests were deselected"]),
        (["--all"], ["2 passed"]),
    ],
)
def test_heavy_tests_run_only_with_all(home, options, expected):
    home.write("project/conftest.py", (ROOT / "tests/conftest.py").read_bytes())
    tests = "import pytest\ndef test_light(): pass\n@pytest.mark.heavy\ndef test_heavy(): pass\n"
    project = home.write("project/test_two.py", tests).parent
    done = home.run(sys.executable, "-m", "pytest", "-q", project, *options, PYTHONPATH=str(ROOT / "tests"))
    assert [each for each in expected if each not in done.stdout] == [], done.stdout


def test_each_test_that_is_chosen_for_windows_exists():
    for name, chosen in systems.ALSO_IN_THE_LANE.items():
        source = (path := ROOT / "tests" / name).read_text()
        assert [each for each in chosen if f"def test_{each.partition('*')[0]}" not in source] == [], name
        assert "wine" in systems.systems_of(path, f"test_{chosen[0].strip('*')}"), name


def test_a_test_is_portable_unless_it_or_what_it_uses_shows_otherwise(tmp_path, monkeypatch):
    monkeypatch.setattr(systems, "_ROOT", tmp_path)
    (path := tmp_path / "test_new.py").write_text(
        "SCRIPT = '#!/bin/sh'\ndef program(): return SCRIPT\n"
        "def test_plain(): pass\ndef test_script(program): pass\ndef test_file(tab): tab.upload()\n"
    )
    found = [systems.systems_of(path, f"test_{each}") for each in ("plain", "script[1]", "file")]
    assert found == [systems.ANY, systems.POSIX, systems.POSIX | systems.WINDOWS]
    assert not systems.is_in_the_lane(path, "test_plain")


def test_each_pattern_names_a_file():
    patterns = [*systems.FILES, *(each.partition("::")[0] for each in systems.TESTS)]
    assert [each for each in patterns if not any((ROOT / "tests").glob(each))] == []
