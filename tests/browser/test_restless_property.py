"""Random actions on pages that will not keep still, judged by each page's own log. `--fuzz 34` makes 10,200 actions."""

import json
import random
import re
import time
from collections import Counter
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[1] / "support" / "restless.html").read_text()
NAMES = [
    "Ada",
    "Bruno",
    "Chiara",
    "Dmitri",
    "Elif",
    "Farid",
    "Greta",
    "Hiro",
    "Imani",
    "Jonas",
    "Keiko",
    "Lamar",
]
PAGES, ACTIONS_A_PAGE = 10, 30
RUN = """
var outcomes = [];
for (const [method, ...args] of STEPS) {
  const error = await tab[method](...args).then(() => null, String);
  outcomes.push({error, ...await tab.playwright.evaluate('report()')});
}
console.log(JSON.stringify(outcomes))"""


def plan_of(rng):
    def sometimes(*periods):
        return rng.choice([0, *periods])

    return {
        "seed": rng.randrange(1, 2**30),
        "names": rng.sample(NAMES, len(NAMES)),
        "row": rng.choice(["tr", "li", "div"]),
        "list": rng.choice(["recycled", "recycled", "keyed", "redrawn"]),
        "named": rng.random() < 0.4,
        "traps": rng.choice([0, 0.5]),
        "slow": rng.random() < 0.7,
        "late": rng.random() < 0.4,
        "zoom": rng.choice([1, 1, 0.8, 1.25, 1.75]),
        "reorder": sometimes(60, 400),
        "veil": sometimes(600),
        "thief": sometimes(120, 500),
        "shift": sometimes(150, 600),
        "poll": sometimes(100),
    }


def row_step(rng, tree):
    """The button that follows a name in the tree is that name's."""
    name, verb = rng.choice(re.findall("|".join(NAMES), tree)), rng.choice(["Open", "Delete"])
    index = re.search(rf"(?s){name}.*?(\d+) button {verb}", tree)[1]
    return ["click", int(index)], lambda seen: seen["log"] == [f"{verb} {name}"], False, [f"{verb} {name}"]


def steady_step(rng, tree):
    """Gives the call, a test of its effect, whether it must work, and what it may log."""

    def at(name):
        return int(re.search(rf"(\d+) \w+ (?:\(.*?\) )?{name}", tree)[1])

    word, number = "".join(rng.sample("abcdefgh", 5)), rng.randrange(1000, 10**6)
    match rng.choice(["button", "button", "key", "set", "set", "lossy", "type", "choice", "slider"]):
        case "button":
            name = rng.choice(["Save", "Send", "Gift"])
            return ["click", at(name)], lambda seen: seen["log"] == [name], True, [name]
        case "key":
            return ["pressKey", at("Save"), "Return"], lambda seen: seen["log"] == ["Save"], True, ["Save"]
        case "set":
            choices = [
                ("Plain", word, word),
                ("Capitals", word, word.upper()),
                ("Thousands", number, f"{number:,}"),
            ]
            name, given, kept = rng.choice(choices)
            return ["setValue", at(name), given], lambda seen: seen["app"].get(name) == kept, True, []
        case "lossy":
            return (
                ["setValue", at(rng.choice(["Digits", "Forgetful"])), -number],
                lambda seen: False,
                False,
                [],
            )
        case "type":
            return ["typeText", at("Plain"), word], lambda seen: word in seen["shown"]["Plain"], True, []
        case "choice":
            size = rng.choice("SML")
            return ["setValue", at("Size"), size], lambda seen: seen["app"].get("Size") == size, True, []
        case _:
            years = str(rng.randrange(101))
            return ["setValue", at("Years"), years], lambda seen: seen["app"]["Years"] == years, True, []


@pytest.mark.timeout(0)
def test_no_action_reports_success_with_the_wrong_effect(agent, site, rounds):
    site.routes["/slow"] = lambda request: (time.sleep(0.05), request.reply(""))
    wrong, missed, counts = [], [], Counter()
    for seed in range(rounds(PAGES)):
        rng = random.Random(seed)
        agent.open(site.page(PAGE.replace("= PLAN", f"= {json.dumps(plan_of(rng))}")))
        for _ in range(ACTIONS_A_PAGE // 3):
            # Three actions follow one read, as in a model's cell, so the later ones aim at an old picture.
            tree = agent.js("await tab.getAXState({whole: true})")
            steps = [rng.choice([row_step, steady_step])(rng, tree) for _ in range(3)]
            printed = agent.js(
                RUN.replace("STEPS", json.dumps([step[0] for step in steps])), timeout_ms=120_000
            )
            outcomes = json.loads(re.search(r'(?m)^\[\{"error".*', printed)[0])
            for (call, worked, is_steady, allowed), seen in zip(steps, outcomes, strict=True):
                counts["steady" if is_steady else "restless", "failed" if seen["error"] else "done"] += 1
                if set(seen["log"]) - set(allowed) or not (seen["error"] or worked(seen)):
                    wrong.append((seed, call, allowed, seen))
                elif is_steady and seen["error"]:
                    missed.append((seed, call, seen["error"]))
        agent.js("await tab.close()")
    print(dict(counts), *wrong, *missed, sep="\n")
    assert not wrong
    assert len(missed) <= 0.01 * (counts["steady", "done"] + len(missed))
    assert counts["restless", "done"] > counts["restless", "failed"] / 3
