"""Seeded random cells must do in the kernel what they do, unrewritten, in a plain async function."""

import json
import random

import pytest
import quickjs

NAMES = ["a", "b", "c", "é"]
EXPRESSIONS = [
    "1", "'var x'", "`${E}`", "[E, E]", "({k: E})", "await E", "(E, E)", "N", "N++", "N = E", "() => {}", "x => E",
    "async () => { var N = E }", "function () { S }", "class { f = 1; static { var N } }", "/let/.source", "log(E)",
    "E ?? 1", "typeof N", "E ? E : E", "[E].map(log)", "(log)(E)", "-E", "({import: 1, catch: 2}).catch", "null.x",
    "async x => E", "await (async () => { S })()", "await (async () => E)().catch(() => log(1))",
]  # fmt: skip
PATTERNS = ["N", "N", "N", "[N, N = E]", "{k: N}", "{N = E}", "{[E]: N, ...N}", "[, ...N]"]
STATEMENTS = [
    "K P = E", "K P = E", "K N", "K N, P = E", "E", "E", "log(E)", "function N() { S }", "async function* N() {}",
    "class N {}", "class N extends Object { m() { S } }", "{ S }", "if (E) { S } else { S }", "if (E) var P = E",
    "for (var N = 0, i = 0; i < 2; i++) { log(i) }", "for (K P of [E]) log(N)", "for (var N in {k: 1});",
    "try { S } catch (P) { S }", "try { S } catch { S } finally { S }", "try { throw E } catch (N) { var N = E }",
    "l: { S }", "switch (1) { case 1: S }", "do { S } while (0)", "for await (var N of [E]) log(N)",
]  # fmt: skip
SEPARATORS = [";", "\n", "\n", ";\n", " // let\n", " /* ; */\n", "\r\n"]
SHOW = """v => typeof v === 'function' ? 'f' : typeof v === 'object' && v ? 'o'
    : String(v).replace(/(?:async|function|class|\\w* ?\\(?\\)? =>)[^]*/, 'f')"""
# A cell may assign to an undeclared name. Otherwise it is to behave as strict code does.
ASSIGNABLE = """Object.defineProperty(globalThis, 'NAME', {configurable: true,
    get() { throw new ReferenceError('NAME is undeclared') },
    set(value) { Object.defineProperty(globalThis, 'NAME', {value, writable: true}) }})"""


def generate(rng, template, depth=0):
    def expand(letter):
        shallow = depth > 2
        match letter:
            case "E":
                return generate(rng, rng.choice(EXPRESSIONS[:2] if shallow else EXPRESSIONS), depth + 1)
            case "S":
                parts = ["log(0)" if shallow else rng.choice(STATEMENTS) for _ in range(rng.randint(1, 3))]
                return "".join(generate(rng, part, depth + 1) + rng.choice(SEPARATORS) for part in parts)
            case "P":
                return generate(rng, rng.choice(PATTERNS[:1] if shallow else PATTERNS), depth + 1)
        return {"N": rng.choice(NAMES), "K": rng.choice(["let", "const", "var"])}.get(letter, letter)

    return "".join(map(expand, template))


def natively(code, *, strict=True):
    """What it logs and how it ends, or None if it is not valid JavaScript."""
    context = quickjs.Context()
    context.eval(f"var seen = [], ending = 'ok', log = v => (seen.push(({SHOW})(v)), v)")
    for name in NAMES:
        context.eval(ASSIGNABLE.replace("NAME", name))
    try:
        context.eval(
            f'(async () => {{"{"use strict" * strict}";\n{code}\n}})().catch(e => ending = String(e?.message))'
        )
    except quickjs.JSException:
        return None
    while context.execute_pending_job():
        pass
    return json.loads(context.eval("JSON.stringify(seen)")), context.eval("ending")


def check(agent, code):
    expected = natively(code)
    # A binding that persists has no dead zone, so cells that natively fail on one are not compared.
    if expected and any(words in expected[1] for words in ("not initialized", "read-only")):
        return
    if expected and "typeof" in code and ("undeclared" in expected[1] or "catch" in code):
        return  # The stand-in for an undeclared name throws there too.
    forget = "".join(f"delete globalThis.{name};" for name in [*NAMES, "i"])
    agent.js(f"{forget} var seen = [], log = v => (seen.push(({SHOW})(v)), v)")
    result = agent.call("js", {"code": code})
    assert "kernel reset" not in result.text, code
    if expected is None and natively(code, strict=False):
        return
    if expected is None:
        assert result.is_error and "SyntaxError" in result.text and "(line " in result.text, code
    elif "not supported in a cell" not in result.text:
        seen = json.loads(agent.js("JSON.stringify(seen)"))
        assert (seen, result.is_error) == (expected[0], expected[1] != "ok"), f"{code}\n{result.text}"


def test_random_cells(agent, rounds):
    rng = random.Random(1)
    for _ in range(rounds(400)):
        check(agent, generate(rng, "S"))


def test_damaged_cells(agent, rounds):
    rng = random.Random(2)
    for _ in range(rounds(300)):
        code = generate(rng, "S")
        at = rng.randrange(len(code))
        damage = rng.choice(["", "}", ")", "`", "'", "/*", "\\", "\u2028", "😀", "\n", "})", "#"])
        result = agent.call(
            "js", {"code": code[:at] + damage + code[at + rng.randint(0, 2) :], "timeout_ms": 5000}
        )
        assert "process ended" not in result.text and "memory" not in result.text, code


@pytest.mark.parametrize(
    "code",
    [
        "let a\n[1].map(log)",
        "const a = () => {}\n[1].map(log)",
        "let b = 1; var a = b++\n(log)(a)",
        "try { throw 1 } catch (a) { var a = 2; log(a) } log(a)",
    ],
)
def test_findings(agent, code):
    check(agent, code)


@pytest.mark.parametrize(
    "code",
    ["(" * 100_000 + "1" + ")" * 100_000, "[" * 100_000, "{" * 5000 + "}" * 5000, "1}); (function () {"],
    ids=range(4),
)
def test_cells_that_are_too_deep_or_close_their_wrapper_are_refused(agent, code):
    agent.js("var kept = 1")
    assert "SyntaxError" in agent.js_error(code)
    assert agent.js("kept") == "1"
