"""A flow's replay, beside the same steps sent one by one through Playwright MCP with its defaults."""

import json
from contextlib import ExitStack
from functools import partial

from benchmarks import contenders
from benchmarks.pages import FIELDS, open_site
from benchmarks.results import Results, shuffled


class DefaultPlaywright(contenders.Playwright):
    name = "Playwright MCP, defaults"

    def command(self):
        command = super().command()
        return command[: command.index("--timeout-settle")]

    def do(self, url):
        """Selectors spare it the snapshot that refs would need."""
        self.navigate(url)
        for label, text in FIELDS.items():
            self.tool("browser_type", target=f"internal:label={json.dumps(label)}i", text=text)
        self.tool("browser_click", target='role=button[name="Submit"]')


class Replay(contenders.Cu):
    def record(self, url):
        tree = self.js(
            f"var tab = await cua.createBrowserTab('chrome', '{url}'); await tab.getAXState({{whole: true}})"
        )
        fields = {self.ref(tree, "textbox", label): text for label, text in FIELDS.items()}
        self.submit(fields, self.ref(tree, "button", "Submit"))
        self.js("await cua.flows.save('form')")

    def do(self, url):
        self.js("await cua.flows.run('form')")


def flows(rounds):
    site, urls = open_site()
    results, live = Results("Flows"), [Replay(), DefaultPlaywright()]
    with ExitStack() as stack:
        for contender in live:
            stack.callback(contender.home.close)
            contender.start()
        live[0].record(urls["form"])
        live[1].do(urls["form"])
        for _ in range(rounds):
            for contender in shuffled(live):
                site.submitted.clear()
                results.time(
                    f"Open a form, fill {len(FIELDS)} fields, submit",
                    contender.name,
                    partial(contender.do, urls["form"]),
                )
                assert list(site.submitted.pop().values()) == list(FIELDS.values())
    site.close()
    results.print()
