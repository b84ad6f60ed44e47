"""`cua.askUser` where the person has the browser's window in front of them."""

from contextlib import closing

from support.client import Client
from support.waiting import until
from support.xvfb import Screen

PAGE = """<script>document.title = 'Harbour login'</script>
<input aria-label=Digits style=width:100%;height:95vh onclick=hit('clicked') oninput="console.log(value); hit(value)">"""


def test_the_tab_comes_forward_and_real_keys_stay_hidden(home, site):
    screen = Screen(home)
    with closing(Client(home, elicits=True, CU_POLICY="auto", DISPLAY=screen.display)) as agent:
        agent.open(site.page(PAGE))
        asking = agent.begin_js("await cua.askUser('Enter the code')")
        question = agent.next_question()
        assert "Its window is in front" in question["params"]["message"]
        [window] = until(lambda: screen.windows("Harbour login"))
        # Chrome drops input until the tab has been painted in its window.
        click = ["mousemove", "--window", window, "300", "400", "click", "1"]
        until(lambda: screen.run("xdotool", *click) or "clicked" in site.all_hits())
        screen.run("xdotool", "type", "602214")
        until(lambda: "602214" in site.all_hits(), site.all_hits)
        agent.decide(question, "session")
        assert "Digits, Value: ••••" in agent.result(asking).text
        assert agent.js("console.log((await tab.dev.logs()).length)") == "0"
