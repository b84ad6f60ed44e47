import re
from pathlib import Path

from support.home import CU
from support.terminal import Terminal


def test_run_prints_the_result(home):
    assert home.cu("run", "6 * 7").stdout == "42\n"
    assert (
        home.cu("run", "-f", home.write("cell.js", "\ufefflet a = `x\r\ny`\r\na.length\r\n")).stdout == "3\n"
    )


def test_run_exits_with_1_on_an_error(home):
    done = home.cu("run", "console.log('before'); throw new Error('boom')")
    assert (done.returncode, done.stdout, done.stderr) == (1, "before\n", "boom\n")
    done = home.cu("run", "-f", "missing.js")
    assert done.returncode == 1 and "missing.js" in done.stderr


def test_run_asks_at_a_terminal_and_saves_images(home, site):
    code = f"await (await cua.createBrowserTab('chrome', '{site.page('Hello')}')).getScreenshot()"
    terminal = Terminal(home, CU, "run", code)
    terminal.wait_for("Allow for this conversation")
    terminal.press("Down", "Enter")
    assert terminal.exit_code() == 0 and "text Hello" in terminal.screen()
    assert Path(re.search(r"Image: (\S+)", terminal.screen())[1]).read_bytes().startswith(b"\xff\xd8")


def test_the_demo_passes_and_leaves_nothing_but_its_screenshot(home):
    config = home.configure('policy = "safe"\n')
    done = home.cu("demo")
    assert "Demo passed" in done.stdout, done.stderr
    assert "Order 2 placed. Thank you, Grace Hopper!" in done.stdout
    assert list(home.cu_home.iterdir()) == [config]
    assert Path(re.search(r"Screenshot: (\S+)", done.stdout)[1]).exists()
    assert not home.processes("--remote-debugging-pipe")
