"""Flow files, and the way that values are written in them."""

import json
from urllib.parse import quote, quote_plus

import pytest
import quickjs
from hypothesis import assume, given
from hypothesis import strategies as st

from cu_core.errors import CuError
from cu_core.flows.files import flow_of, load_flow, path_of
from cu_core.flows.steps import digest_of
from cu_core.flows.values import Substitution, literal
from cu_core.runtimes.builtin.withheld import WithheldTexts

TEXT = st.text(st.sampled_from("a1 `$\\{}\"'\n\u2028é>/*"), max_size=12)


def evaluated(value, params):
    return json.loads(
        quickjs.Context().eval(f"const params = {json.dumps(params)}; JSON.stringify({literal(value)})")
    )


@given(TEXT, TEXT, TEXT)
def test_a_page_s_text_and_a_parameter_stay_text(before, after, other):
    written = Substitution({"vessel": "Aegir"}, {}).put_in(f"{before} Aegir {after}")
    assert evaluated(written, {"vessel": other}) == f"{before} {other} {after}"
    assume(before)
    assert evaluated({before: [after]}, {}) == {before: [after]}


def test_a_parameter_is_a_whole_word_and_is_encoded_in_an_address():
    values = Substitution({"who": "Member 5", "count": 3}, {})
    assert values.put_in(["Member 55", "Bay 3"]) == ["Member 55", "Bay 3"]
    address = values.put_in("https://a.test/?q=Member+5", "url")
    assert evaluated(address, {"who": "a&b=c"}) == "https://a.test/?q=a%26b%3Dc"


@pytest.mark.parametrize(
    ("text", "where"),
    [("Save draft", "name"), ("https://a.test/draft/new", "url"), ("https://draft.test", "url")],
)
def test_an_entered_value_that_is_also_a_part_of_a_name_or_an_address_needs_a_decision(text, where):
    def written(**inside):
        values = Substitution({"title": "draft"}, {}, inside)
        found = [values.put_in(text, where), values.put_in("draft"), values.put_in("draft > Open", "name")]
        values.refuse_if_in_doubt()
        return evaluated(found, {"title": "final"})

    with pytest.raises(CuError, match="title: true"):
        written()
    assert written(title=False) == [text, "final", "final > Open"]
    assert written(title=True)[0] == text.replace("draft", "final")


@given(st.text(st.sampled_from('aZ1 +%&="\\é🍵'), min_size=8))
def test_a_secret_is_masked_in_an_address_and_in_json(secret):
    (withheld := WithheldTexts()).add_secret(secret)
    spellings = [secret, quote_plus(secret), quote(secret), json.dumps(secret, ensure_ascii=False)[1:-1]]
    assert withheld.mask({"found": [f"<{each}>" for each in spellings]}) == {"found": ["<[masked]>"] * 4}


@pytest.mark.parametrize(
    ("secret", "repeated"),
    [
        ("Trailing123 ", "Trailing123"),
        (" Leading123", "Leading123"),
        ("two  spaces", "two spaces"),
        ("no\xa0break\ttab", "no break tab"),
        ("from-a-file\r\n", "from-a-file"),
        ("two\nlines", "twolines"),
        ("two\nlines", "two%0D%0Alines"),
        (" " * 8, " " * 8),
    ],
)
def test_a_secret_is_masked_whatever_became_of_its_white_space(secret, repeated):
    (withheld := WithheldTexts()).add_secret(secret)
    assert withheld.mask(f"Got <{repeated}> here") == "Got <[masked]> here"


def test_a_short_secret_is_masked_only_in_an_address():
    (withheld := WithheldTexts()).add_secret("4821")
    assert withheld.mask("4821 at /in?w=4821&n=48210") == "4821 at /in?w=[masked]&n=48210"


def test_a_header_is_read_as_editors_leave_it():
    path_of("odd").parent.mkdir(parents=True)
    text = '\ufeff\r\n// cu flow, format 1 \r\n\r\n  //@param\twho  "Zoë Ng"\r\n//  @secret pin\r\nreturn 1'
    path_of("odd").write_bytes(text.encode())
    assert (load_flow("odd").params, load_flow("odd").secrets) == ({"who": "Zoë Ng"}, ["pin"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("// cu flow, format 2\n", "newer cu"),
        ("await tab.click('a')", "must begin with"),
        ("// cu flow, format 1\n// @param a-b 1", "line 2"),
        ("// cu flow, format 1\n// @param who “Zoë”", "line 2: .* curly quote “"),
        ("// cu flow, format 1\n// @param a 1\n// @param a 2", "line 3: a is declared twice"),
        ("// cu flow, format 1\n// @param a 1\n// @secret a", "line 3: a is declared twice"),
        ("// cu flow, format 1\n// @secret pin\n// @secret PIN", "line 3: PIN is declared twice"),
    ],
)
def test_a_file_that_cannot_be_run_is_refused_with_the_cause(text, cause):
    path_of("odd").parent.mkdir(parents=True)
    path_of("odd").write_text(text, "utf-8")
    with pytest.raises(CuError, match=cause):
        load_flow("odd")


def test_the_command_lists_shows_runs_and_removes_a_flow_written_by_hand(home):
    text = "// cu flow, format 1\n// @param times 2\n\nconst word = 'é🍵'\nreturn word.repeat(params.times + 1)\n"
    (path := home.cu_home / "flows/echo.js").parent.mkdir(parents=True)
    path.write_text(text, "utf-8")
    path.with_name("Echo copy.js").write_text(text, "utf-8")
    listed = home.cu("flows")
    assert listed.stdout.startswith("echo times=2\n") and "Echo copy.js is left out" in listed.stderr
    assert home.cu("flows", "show", "echo").stdout == text
    assert (
        json.loads(home.cu("flows", "run", "echo", "times=4999", "--json").stdout)["result"] == "é🍵" * 5000
    )
    assert "a value like 2" in home.cu("flows", "run", "echo", "times=many").stderr
    assert "cannot name a flow" in home.cu("flows", "rm", "../config").stderr
    assert home.cu("flows", "rm", "echo").returncode == 0 and not path.exists()


def test_a_flow_leaves_nothing_for_the_next(agent, shared_home):
    script = "const found = globalThis.left ?? 'nothing'; globalThis.left = 1; setInterval(() => console.log('late'), 1)"
    shared_home.write("cu/flows/leave.js", f"// cu flow, format 1\n{script}\nreturn found")
    shared_home.write("cu/flows/hang.js", "// cu flow, format 1\nfor (;;);")
    run = "console.log(await cua.flows.run('leave'))"
    assert agent.js(f"{run}; {run}").count("nothing") == 2
    assert "timed out" in agent.js_error("await cua.flows.run('hang', {}, {timeoutMs: 1})")
    assert "nothing" in agent.js(run)
    assert "late" not in agent.js("await new Promise(done => setTimeout(done, 20))")


def test_a_read_is_unchanged_by_its_title_and_indexes_but_not_by_its_numbers():
    read = 'Window: "{}", App: Writer.\n{} paragraph Lot {}'.format
    assert digest_of(read("a", 4, 7)) == digest_of(read("b", 9, 7)) != digest_of(read("b", 9, 8))
    assert digest_of("12 euros") != digest_of("13 euros")


def write_flow(home, name, *lines):
    home.write(f"cu/flows/{name}.js", "\n".join(["// cu flow, format 1", *lines]))


@pytest.mark.parametrize("use", ["params.woh", "`Dear ${params.woh}`", "(({woh}) => woh)(params)"])
def test_a_parameter_that_is_not_declared_stops_the_flow(agent, shared_home, use):
    write_flow(shared_home, "typo", '// @param who "Zoë"', "console.log(params)", f"return {use}")
    error = agent.js_error("await cua.flows.run('typo', {who: 'Bo'})")
    assert "at line 4" in error and "params.woh is not in the flow's header. Its parameters: who." in error
    assert "{ who: 'Bo' }" in error


def test_a_number_is_never_rounded(agent, shared_home):
    write_flow(shared_home, "ids", "// @param n 1", "// @param all [1]", '// @param id "1"', "return params")
    run = "console.log(JSON.stringify(await cua.flows.run('ids', {{n: 1, all: [], id: '', {}}})))".format
    for values in (
        "id: 'a', n: '9007199254740993'",
        "id: 'a', n: '-9007199254740993.0'",
        "id: 'a', n: '0.12345678901234567891'",
        "id: 'a', all: '[1, 9007199254740993]'",
        "id: 9007199254740993",
    ):
        assert "more digits than JavaScript keeps" in agent.js_error(run(values)), values
    kept = agent.js(run("n: '9007199254740991', all: '[0.10, 1e3]', id: '9007199254740993'"))
    assert '{"n":9007199254740991,"all":[0.1,1000],"id":"9007199254740993"}' in kept


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("await tab.click(“Send”);", "(line 3, column 17). The line has the curly quote “"),
        ("f('Zoë'); g(‘a’);", "(line 3, column 13). The line has the curly quote ‘"),
        ('f("Send”);', "curly quote ”"),
        ("f(); break;", "(line 3, column 11)"),
    ],
)
def test_a_syntax_error_has_its_place_in_the_file(agent, shared_home, line, cause):
    write_flow(shared_home, "pasted", "f();", line)
    assert cause in agent.js_error("await cua.flows.run('pasted')")


def test_an_example_is_shown_and_saved_in_its_own_letters(agent, shared_home):
    write_flow(shared_home, "greet", '// @param who "Zoë"')
    assert 'such as "Zoë"' in agent.js_error("await cua.flows.run('greet')")
    assert '@param who "Zoë\\u2028"' in flow_of("greet", [], {"who": "Zoë\u2028"}, [], "").text


def test_a_name_that_windows_reserves_is_refused():
    for name in ("con", "nul", "com1", "lpt9"):
        with pytest.raises(CuError, match="Windows reserves"):
            path_of(name)
    assert [path_of(name).stem for name in ("contact", "con-2", "com10")] == ["contact", "con-2", "com10"]


def test_the_command_refuses_a_secret_as_an_argument(home):
    write_flow(home, "echo", "// @secret password", "return params.password")
    done = home.cu("flows", "run", "echo", "password=tide-Table-77")
    assert done.returncode == 1 and "CU_SECRET_ECHO__PASSWORD" in done.stderr
    assert "tide-Table" not in done.stdout + done.stderr
