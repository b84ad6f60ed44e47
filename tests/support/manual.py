"""What the manual's examples need in order to run."""

from support.home import CU
from support.terminal import Terminal
from support.waiting import until

SHOP = """<h1>Basket</h1><table><tr><td>Tea<td>2<td><button
onclick="this.closest('table').replaceWith('Your basket is empty')"
>Remove</button></table><p><label>Name <input id=who></label><p><a href=#more>Learn more</a><p><button>Help</button>
<p><button onclick="hit(who.value)">Order</button>"""


def in_a_terminal(home, script):
    """Runs it as a person would, saying yes when asked."""
    path = home.write("example.sh", script)
    terminal = Terminal(home, "sh", "-e", path, PATH=f"{CU.parent}:{home.env['PATH']}")
    while terminal.wait_for(r"\[y/N\] *\n\s*$|EXITED")[0] != "EXITED":
        answered = terminal.screen().count("[y/N] y")
        terminal.press("y", "Enter")
        until(lambda answered=answered: terminal.screen().count("[y/N] y") > answered)
    assert terminal.exit_code() == 0, terminal.screen()
    return terminal.screen()
