"""The REPL, through a real relay and kernel."""

import json
import subprocess
import sys

import pytest

from support.client import Client

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


@pytest.mark.parametrize(
    ("cells", "printed"),
    [
        (["1 + 1"], "2"),
        ([""], ""),
        (["await Promise.resolve('a') // note"], "a"),
        (["return 5"], "5"),
        (["console.log('a', 1); 7"], "a 1"),
        (["console.log('%s is %d', 'x', 4)"], "x is 4"),
        (["nodeRepl.write(['a', 1]); nodeRepl.write({k: true})"], "[ 'a', 1 ]{ k: true }"),
        (["const o = {m: new Map([[1, 2n]])}; o.o = o; o"], "{ m: Map(1) { 1 => 2n }, o: [Circular] }"),
        (["let a = 1, b\nvar c = 3", "[a, b, c]"], "[ 1, undefined, 3 ]"),
        (["let a = 1", "let a = a + 1", "a"], "2"),
        (["let a = 1", "let a", "typeof a"], "undefined"),
        (["var a = 1", "var a", "a"], "1"),
        (["let{d,e:[f,...g],h=4,...i}={d:1,e:[2,3],j:5}", "[d,f,g,h,i]"], "[ 1, 2, [ 3 ], 4, { j: 5 } ]"),
        (["let x1 = 1\nlet [x2] = [2]\n;[x1, x2] = [x2, x1]", "x1"], "2"),
        (["let r = later(); function later() { return 1 }", "r + later()"], "2"),
        (["function p() { return 1 }; function q() { return p() }", "function p() { return 2 }", "q()"], "2"),
        (["async function* gen() { yield 1 }", "[gen.name, (await gen().next()).value]"], "[ 'gen', 1 ]"),
        (["let z = 1\nclass K { v = 3 }\n[z] = [2]", "new K().v + z"], "5"),
        (["if (true) { var inner = 1; let hidden = 2 }", "[inner, typeof hidden]"], "[ 1, 'undefined' ]"),
        (["for (var n = 0; n < 3; n++); for (var k of [7]);", "n + k"], "10"),
        (["(() => { var local = 1 })()", "typeof local"], "undefined"),
        (["let s = `let t = 1 ${'const'}` // let u\n/* var v */", "s"], "let t = 1 const"),
        (["let 한글 = 'é😀'", "한글"], "é😀"),
        (["let JSON = 0, Promise = 0", "await cua.listBrowsers({emit: false}); globalThis.__done = 1"], "1"),
        (["try { throw {c: 1} } catch ({c}) { console.log(c) } finally { console.log(2) }"], "1\n2"),
        (["try { null.x } catch { console.log('ok') }"], "ok"),
        (["await new Promise(r => setTimeout(r, 5, 'woke'))"], "woke"),
        (["let c = 0; await new Promise(r => { let t = setInterval(() => ++c > 2 && r(clearInterval(t))) }); c"], "3"),
        (["let late = 0; setTimeout(() => late = 1)", "await new Promise(r => setTimeout(r)); late"], "1"),
        (["'a\\0b\\ud800'"], "a\0b\ufffd"),
        (["let u = new URL('../b?x=1', 'https://A.test/c/d/'); u.searchParams.set('y', 'a b'); u.href"], "https://a.test/c/b?x=1&y=a+b"),
        (["Buffer.from('é').toString('hex') + Buffer.from('aGk=', 'base64')"], "c3a9hi"),
        (["new TextDecoder().decode(new TextEncoder().encode('😀\\0'))"], "😀\0"),
        (["let m = {a: [new Date(0)]}; let n = structuredClone(m); n.a !== m.a && +n.a[0] === 0"], "true"),
        (["crypto.randomUUID().length"], "36"),
        (["[typeof process, typeof __send, typeof WebAssembly].join()"], "undefined,undefined,undefined"),
        (["await cua.getTab('x').catch(() => {}); try { await cua.getTab('x') } catch {}; 'handled'"], "handled"),
        (["(await Promise.allSettled([cua.getTab('x')]))[0].status"], "rejected"),
        (["const f = async () => null.x", "try { await f() } catch {}; await f().catch(() => 'handled')"], "handled"),
        (["const f = async x => async y => x + y\nlet o = {async m() { return 2 }}", "(await f(1))(await o.m())"], "3"),
        (["(await Promise.allSettled([1].map(async () => null.x)))[0].status"], "rejected"),
        (["await Promise.resolve().then(() => null.x).finally(() => {}).catch(() => 'handled')"], "handled"),
        (["console.group('a'); console.assert(0, 'b'); console.assert(1)"], "a\nAssertion failed b"),
        (["console.log(Promise.resolve(1))"], "Promise { <not awaited> }"),
        (["let p = new Promise(() => {}); p.constructor === Promise && Promise.resolve(p) === p"], "true"),
        (["let order = []; queueMicrotask(() => order.push(1)); await 0; order"], "[ 1 ]"),
        (["let Symbol = 0, parseInt = 0", "console.log('%i', new URLSearchParams({a: '2x'}).get('a'))"], "2"),
        (["#!/usr/bin/env node\n1"], "1"),
    ],
)  # fmt: skip
def test_cells_print(agent, cells, printed):
    agent.call("js_reset")
    assert [agent.js(cell) for cell in cells][-1] == printed


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("throw new Error('boom')", "boom"),
        ("throw 'text'", "text"),
        ("1;\nmissing", "ReferenceError: missing is not defined (line 2)"),
        ("let a = 1\nlet b = ;", "SyntaxError: unexpected token in expression: ';' (line 2, column 9)"),
        ("if (1) {", "SyntaxError: unexpected end of input (line 1, column 9)"),
        ("let a; let a", "(line 1, column"),
        ("import fs from 'fs'", "import and export are not available"),
        ("await import('node:fs')", "import() is not available"),
        ("import('node:fs'); 1", "import() is not available"),
        ("new Promise(5)", "TypeError"),
        ("await fetch('/')", "fetch is not available"),
        ("eval('1')", "eval is not available"),
        ("await nodeRepl.emitImage('file:///picture.png')", "cannot read file:"),
        ("await nodeRepl.emitImage(new Uint8Array(20))", "not PNG, JPEG or WebP"),
        ("const fixed = 1; fixed = 2", "'fixed' is read-only"),
        ("function f() { f() } f()", "Maximum call stack"),
        ("cua.getTab('x'); 1", "tab x is not open"),
        ("[1].forEach(async () => { await cua.getTab('x') })", "tab x is not open"),
        ("Promise.all([cua.getTab('x')]); 1", "tab x is not open"),
        ("setTimeout(() => { throw new Error('late') }); await new Promise(() => {})", "late"),
        ("async function main() { await 0; throw new Error('lost') } main(); 1", "lost"),
        ("[1].forEach(async () => null.x); 1", "cannot read property 'x'"),
        ("Promise.resolve().then(() => { throw new Error('lost') }); 1", "lost"),
        ("cua.getTab('x').catch(error => { throw error }); 1", "tab x is not open"),
        ("throw new Error()", "no message"),
        ("document.title", "does not run in the page"),
        ("await cua.getTab(1, 2, 3)", "cua.getTab takes (tab, options)"),
        ("await cua.createBrowserTab('chrome', 5)", "bad url: Expected `str`, got `int`"),
        ("await cua.newPage()", "cua.newPage does not exist. Use one of: getState"),
    ],
)
def test_errors_name_their_cause(agent, code, message):
    assert message in agent.js_error(code)
    assert agent.js("40 + 2") == "42"


FAILING = "const failing = async () => { await 0; throw new Error('lost') };"


@pytest.mark.parametrize(
    "code",
    [
        "await failing().catch(String)",
        "await cua.getTab('x').catch(String)",
        "await failing().then(Boolean, Boolean)",
        "await failing().catch(console.log.bind(console))",
        "await failing().catch((() => {}).bind(null))",
        "await failing().catch(Function.prototype)",
        "await failing().catch(() => '[native code]')",
        "await failing().finally(() => {}).catch(String)",
        "await new Promise(done => failing().then(done, done))",
        "await new Promise(done => failing().catch(done))",
        "{ const {promise, resolve} = Promise.withResolvers(); failing().catch(resolve); await promise }",
        "await new Promise((resolve, reject) => { resolve(); failing().then(resolve, reject) })",
        "await new Promise((resolve, reject) => failing().then(resolve, reject)).catch(String)",
        "await new Promise((resolve, reject) => { resolve(); reject(new Error('too late')) })",
        "await failing().catch(error => Promise.reject(error)).catch(String)",
        "try { await Promise.reject(new Error('lost')) } catch {}",
        "try { await new Promise((_, reject) => setTimeout(reject, 1, new Error('lost'))) } catch {}",
        "await Promise.any([Promise.reject(new Error('lost')), 1])",
        "await Promise.race([1, new Promise((_, reject) => setTimeout(reject))]); await new Promise(r => setTimeout(r, 5))",
        "await Promise.try(() => null.x).catch(String)",
        "{ class Promise { constructor(size) { this.size = size } }; new Promise(1).size.toFixed() }",
    ],
)  # fmt: skip
def test_a_handled_error_does_not_fail_its_cell(agent, code):
    agent.call("js_reset")
    assert agent.js(f"{FAILING} {code}; console.log('went on')").endswith("went on")


@pytest.mark.parametrize(
    "code",
    [
        "Promise.reject(new Error('lost'))",
        "failing().catch(error => Promise.reject(error))",
        "failing().catch(Promise.reject.bind(Promise))",
        "failing().catch((error => { throw error }).bind(null))",
        "failing().finally(() => {})",
        "failing().then(String)",
        "(async () => failing())()",
        "Promise.resolve().then(failing)",
        "new Promise(resolve => resolve(failing()))",
        "new Promise((resolve, reject) => failing().then(resolve, reject))",
        "new Promise((_, reject) => failing().then(reject, reject))",
        "new Promise((_, reject) => failing().catch(error => reject(error)))",
        "new Promise((_, reject) => reject(new Error('lost')))",
        "new Promise(() => { throw new Error('lost') })",
        "Promise.withResolvers().reject(new Error('lost'))",
        "Promise.try(() => { throw new Error('lost') })",
        "Array.fromAsync([1], () => { throw new Error('lost') })",
        "queueMicrotask(() => { throw new Error('lost') })",
    ],
)
def test_an_unhandled_error_fails_its_cell(agent, code):
    agent.call("js_reset")
    assert agent.js_error(f"{FAILING} {code}; 1").endswith("lost")
    assert agent.js("typeof failing") == "function"


def test_a_call_s_error_carries_the_code_that_came_with_it():
    command = [sys.executable, "-m", "cu_core.runtimes.builtin.kernel"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as kernel:

        def answer_to(*message):
            print(json.dumps(message), file=kernel.stdin, flush=True)
            return json.loads(kernel.stdout.readline())

        assert answer_to("operations", {"cua.getState": "data"}) == ["ready"]
        cell = "await cua.getState().catch(error => [error.message, 'code' in error && error.code])"
        for extra, printed in [(["stale"], "'stale'"), ([], "false"), ([None], "false")]:
            number = answer_to("run", cell)[1]
            assert answer_to("reject", number, "no", *extra) == ["done", None, f"[ 'no', {printed} ]"]


def test_an_earlier_const_can_be_replaced_with_a_warning(agent):
    agent.js("const first = 1, second = 1")
    assert agent.js("const first = 2; second = 3; first + second").splitlines() == [
        "Warning: first was declared with const; use let for reassignable variables.",
        "Warning: second was declared with const; use let for reassignable variables.",
        "5",
    ]


@pytest.mark.parametrize(
    ("code", "warning"),
    [
        ("(async () => { await new Promise(r => setTimeout(r, 60_000)) })(); 1", "ended before a timer"),
        ("new Date(0).toLocaleDateString('en-US', {month: 'long'})", "ignores its locale"),
        (
            "['a10', 'a2', 'a3'].sort((a, b) => a.localeCompare(b, 'en', {numeric: true}))",
            "ignores its locale",
        ),
    ],
)
def test_what_would_go_wrong_in_silence_gets_a_warning(agent, code, warning):
    assert agent.js(code).count(warning) == 1
    assert agent.js("'a'.localeCompare('a')") == "0"
    agent.call("js_reset")


def test_a_cell_s_functions_work_in_a_page(agent, site):
    agent.open(site.page("Hello"))
    agent.js(
        "async function down(n) { try { return n ? await down(n - 1) : null.x } catch { return 'caught' } }"
    )
    assert "caught" in agent.js("await tab.playwright.evaluate(down, 2)")
    assert "7" in agent.js("await tab.playwright.evaluate(() => new Promise(done => done(7)))")
    assert "own words" in agent.js_error(
        "await tab.playwright.evaluate(async () => { throw Error('own words') })"
    )


def test_a_throw_keeps_what_had_run(agent):
    agent.js("let old = 1")
    assert "before" in agent.js_error("let ran = 2; console.log('before'); let old = missing; let never = 3")
    assert agent.js("[old, ran, typeof never]") == "[ 1, 2, 'undefined' ]"


def test_images_follow_text_and_need_no_await(agent):
    agent.call("js_reset")
    code = f"nodeRepl.emitImage('data:image/jpeg;base64,{PIXEL}'); console.log('text')"
    content = agent.call("js", {"code": code}).raw["content"]
    assert content[-2:] == [
        {"type": "text", "text": "text"},
        {"type": "image", "data": PIXEL, "mimeType": "image/png"},
    ]


def test_long_output_is_cut_between_lines_and_strings_stay_whole(agent):
    text = agent.js(
        "let big = Array.from({length: 50000}, (_, n) => `line ${n}.`).join('\\n'); console.log(big)"
    )
    *lines, note = text.splitlines()
    assert 38_000 < len(text) < 40_000
    assert lines == [f"line {n}." for n in range(len(lines))]
    assert "To see the rest" in note
    assert agent.js("big.split('\\n').length") == "50000"


def test_the_guide_comes_once_for_each_kernel(home):
    client = Client(home)
    for _ in range(2):
        guide, value = client.call("js", {"code": "1"}).blocks
        assert guide.startswith("## Computer Use") and len(guide) < 4000 and value == "1"
        assert client.call("js", {"code": "2"}).blocks == ["2"]
        assert client.call("js_reset").text == "js kernel reset"


@pytest.mark.parametrize(
    ("code", "timeout_ms", "cause"),
    [
        ("while (true) {}", 1000, "timed out"),
        ("while (true) await 0", 1000, "timed out"),
        ("/(a+)+$/.test('a'.repeat(60) + 'b')", 1000, "timed out"),
        ("let all = []; while (true) all.push({a: [1, 2, 3]})", 80_000, "out of memory"),
        ("(() => { const all = []; while (true) all.push(new Uint8Array(1e7)) })()", 80_000, "out of memory"),
    ],
)
def test_a_runaway_cell_resets_the_kernel(agent, code, timeout_ms, cause):
    agent.js("let kept = 1")
    error = agent.js_error(code, timeout_ms=timeout_ms)
    assert cause in error and "kernel reset" in error and code[:20] in error
    assert agent.js("typeof kept") == "undefined"


@pytest.mark.parametrize("code", ["throw null", "await Promise.reject(null)"])
def test_a_thrown_null_is_an_ordinary_error(agent, code):
    agent.js("var survivor = 1")
    error = agent.js_error(code)
    assert error.startswith("Uncaught null") and "out of memory" not in error
    assert agent.js("survivor") == "1"


def test_half_a_surrogate_pair_never_reaches_the_model(agent):
    assert agent.js("console.log('a😀'.slice(0, 2))") == "a\ufffd"
    assert agent.js_error("throw new Error('a😀'.slice(0, 2))") == "a\ufffd"


def test_cancelling_stops_a_cell_that_catches_everything(agent, site):
    url = json.dumps(site.page("<script>hit('loaded')</script>"))
    agent.open("about:blank")
    running = agent.begin_js(f"while (true) try {{ await tab.goto({url}) }} catch {{}}", timeout_ms=600_000)
    site.next_hit()
    agent.cancel(running)
    agent.open(site.page("<script>hit('after')</script>"), "other")
    agent.js("await new Promise(r => setTimeout(r, 300))")
    assert site.all_hits()[-1] == "after"


def test_cancelling_a_busy_cell_resets_the_kernel_and_says_so(agent, site):
    url = json.dumps(site.page("<script>hit('loading')</script>"))
    running = agent.begin_js(
        f"let kept = 1; cua.createBrowserTab('chrome', {url}); for (;;);", timeout_ms=600_000
    )
    site.next_hit()
    agent.cancel(running)
    assert agent.js("typeof kept").splitlines() == [
        "The kernel was reset since the last result, so earlier variables are gone.",
        "undefined",
    ]


def test_cu_run_takes_a_file_only_with_its_flag(home):
    home.write("project/task.js", "1 + 1")
    assert home.cu("run", "-f", "task.js").stdout == "2\n"
    assert "Run it with -f" in home.cu("run", "task.js").stderr


def test_assigning_to_an_undeclared_name_makes_a_variable_that_lasts(agent):
    agent.js("fresh = 1; [pair, {part}] = [2, {part: 3}]; for (item of [4]); (() => { inner = 5 })()")
    assert agent.js("[fresh, pair, part, item, inner].join()") == "1,2,3,4,5"
    assert "neverSet is not defined" in agent.js_error("neverSet += 1")
