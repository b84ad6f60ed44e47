"""Flow files, and the way that values are written in them."""

import json

import pytest
import quickjs
from hypothesis import assume, given
from hypothesis import strategies as st

from cu_core.errors import CuError
from cu_core.flows.files import load_flow, path_of
from cu_core.flows.steps import digest_of
from cu_core.flows.values import Substitution, literal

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
    address = values.put_in("https://a.test/?q=Member+5", is_url=True)
    assert evaluated(address, {"who": "a&b=c"}) == "https://a.test/?q=a%26b%3Dc"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("// cu flow, format 2\n", "newer cu"),
        ("await tab.click('a')", "must begin with"),
        ("// cu flow, format 1\n// @param a-b 1", "line 2"),
    ],
)
def test_a_file_that_cannot_be_run_is_refused_with_the_cause(text, cause):
    path_of("odd").parent.mkdir(parents=True)
    path_of("odd").write_text(text)
    with pytest.raises(CuError, match=cause):
        load_flow("odd")


def test_the_command_lists_shows_runs_and_removes_a_flow_written_by_hand(home):
    text = "// cu flow, format 1\n// @param times 2\n\nconst word = 'é🍵'\nreturn word.repeat(params.times + 1)\n"
    (path := home.cu_home / "flows/echo.js").parent.mkdir(parents=True)
    path.write_text(text, "utf-8")
    assert (
        home.cu("flows").stdout.startswith("echo times=2\n")
        and home.cu("flows", "show", "echo").stdout == text
    )
    assert (
        json.loads(home.cu("flows", "run", "echo", "times=4999", "--json").stdout)["result"] == "é🍵" * 5000
    )
    assert "a value like 2" in home.cu("flows", "run", "echo", "times=many").stderr
    assert "cannot name a flow" in home.cu("flows", "rm", "../config").stderr
    assert home.cu("flows", "rm", "echo").returncode == 0 and not path.exists()


def test_a_read_is_unchanged_by_its_title_and_indexes_but_not_by_its_numbers():
    read = 'Window: "{}", App: Writer.\n{} paragraph Lot {}'.format
    assert digest_of(read("a", 4, 7)) == digest_of(read("b", 9, 7)) != digest_of(read("b", 9, 8))
    assert digest_of("12 euros") != digest_of("13 euros")
