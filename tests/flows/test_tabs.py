"""Flows on pages, judged by what the site received."""

import json
import re
from contextlib import closing

import pytest

from support.client import COLD_START_MS, Client, index_of
from support.reports import by, report

SECRET = "tide-Table-77"
SIGN_IN = """<form onsubmit="hit(user.value + '/' + word.value); return false"><label>User <input id=user></label>
<label>Key <input id=word type=password></label><button>Sign in</button></form>"""


def fleet(*vessels):
    row = "<tr><td>{0}<td>{1}<td><button onclick=\"hit('{1}')\">Berth</button>"
    return "<table><tr><th>No<th>Vessel<th>" + "".join(row.format(*each) for each in enumerate(vessels, 1))


def begin(agent, url):
    agent.js("await cua.flows.start()")
    return agent.open(url)


def flow_file(home, name):
    return home.cu_home / "flows" / f"{name}.js"


def test_an_earlier_prompt_s_task_is_not_saved_unasked(home, site, other_site):
    with closing(Client(home, "--harness", "claude-code", CU_POLICY="auto")) as agent:
        for each in (other_site, site):
            agent.open(each.page("<button onclick=hit(1)>Pay</button>"), meta=by(agent))
            agent.js("await tab.click('Pay')", meta=by(agent))
            report(agent, "turn.complete", reason="answer")
        assert "{skip: [1, 2]}" in agent.js_error("await cua.flows.save('weekly')", meta=by(agent))
        saved = agent.js("await cua.flows.save('weekly', {skip: [1, 2]})", meta=by(agent))
    assert site.origin in saved and other_site.origin not in saved


def test_an_index_is_saved_by_its_row_and_survives_a_new_layout(agent, site):
    tree = begin(agent, site.page(fleet("Aegir", "Bris"), "/fleet"))
    agent.js(f"await tab.click({index_of(tree, 'button Berth')})")
    saved = agent.js("await cua.flows.save('berth', {params: {vessel: 'Aegir'}})")
    assert 'await tab.click({role: "button", name: "Berth", row: params.vessel, column: "Vessel"});' in saved
    site.page(
        "<h1>New</h1><button onclick=hit(0)>Berth all</button>" + fleet("Dufa", "Aegir", "Ran"), "/fleet"
    )
    agent.js("await cua.flows.run('berth', {vessel: 'Ran'})")
    assert site.all_hits() == ["Aegir", "Ran"]


@pytest.mark.parametrize(
    ("name", "later", "cause"),
    [("gone", ["Bris"], "nothing fits"), ("twice", ["Aegir", "Aegir"], "2 elements fit")],
)
def test_a_missing_or_ambiguous_target_stops_the_flow_and_shows_the_page(agent, site, name, later, cause):
    # With one row, "Berth" alone would fit, and would press another vessel's button on a later day.
    tree = begin(agent, site.page(fleet("Aegir"), "/fleet"))
    agent.js(f"await tab.click({index_of(tree, 'button Berth')}); await cua.flows.save('{name}')")
    site.page(fleet(*later), "/fleet")
    error = agent.js_error(f"await cua.flows.run('{name}', {{}}, {{waitMs: 1}})")
    assert f"the flow {name} stopped at line 5" in error and 'row: "Aegir"' in error and cause in error
    assert f"1|{later[0]}|" in error and site.all_hits() == ["Aegir"]


@pytest.mark.parametrize("target", ["index", "name"])
def test_a_row_goes_by_its_own_whole_text_in_the_same_column(agent, site, target):
    def jobs(*rows):
        row = "<tr><td>{0}<td>{1}<td><ul><li><button onclick=\"hit('{0}')\">Drop</button></ul>"
        return "<table><tr><th>Job<th>Owner<th>" + "".join(row.format(*each) for each in rows) + "</table>"

    tree = begin(agent, site.page(jobs(("Paint", "Ann"), ("Sand", "Bo")), "/jobs"))
    aim = index_of(tree, "button Drop") if target == "index" else "'Paint > Drop'"
    agent.js(f"await tab.click({aim}); await cua.flows.save('drop-{target}', {{params: {{job: 'Paint'}}}})")
    run = f"await cua.flows.run('drop-{target}', {{{{job: '{{}}'}}}}, {{{{waitMs: 1}}}})".format
    site.page("<h2>Rig</h2><p>Last: <b>Rig</b></p>" + jobs(("Rig (2)", "Rig")), "/jobs")
    assert 'in the row with "Rig" under "Job"' in agent.js_error(run("Rig"))
    assert "job is empty" in agent.js_error(run(" "))
    site.page(jobs(("Tar", "Tar > Keel"), ("Tar > Keel", "Bo")), "/jobs")
    agent.js(run("Tar > Keel"))
    assert site.all_hits() == ["Paint", "Tar > Keel"]


def test_a_replay_takes_a_name_loosely_only_as_far_as_the_recording_did(agent, shared_home, site):
    def page(inbox, label, file):
        buttons = "".join(f"<button onclick=hit(innerText)>{each}</button>" for each in (inbox, file))
        return site.page(f"<label>{label} <input onchange=hit(value)></label>{buttons}", "/mail")

    begin(agent, page("Inbox (3)", "Amount due", "Memo"))
    agent.js("""await tab.click('Inbox'); await tab.fill({Amount: '50'}); await tab.click('Memo')
        await cua.flows.save('loose', {params: {file: 'Memo'}})""")
    run = "await cua.flows.run('loose', {file: 'Report'}, {waitMs: 1})"
    page("Inbox (4)", "Amount due", "Report (2)")
    assert 'nothing fits the name "Report"' in agent.js_error(run)
    page("Inbox", "Amount due to others", "Report")
    assert 'nothing fits the field "Amount due"' in agent.js_error(run)
    assert site.all_hits() == ["Inbox (3)", "50", "Memo", "Inbox (4)", "50", "Inbox"]


def test_a_link_that_is_the_parameter_and_a_field_in_its_row_follow_it(agent, site):
    row = "<tr><td>{1}<td><a href=# onclick=hit(innerText)>{0}</a>"
    row += "<td><input aria-label=Tons onchange=\"hit('{0} ' + value)\">"
    rows = [row.format("Aegir", "Oslo"), row.format("Ran", "Bergen")]
    tree = begin(agent, site.page("<table>" + "".join(rows)))
    agent.js(f"""await tab.click({index_of(tree, "link Aegir")}); await tab.fill({{{index_of(tree, "textbox Tons")}: '7'}})
        await cua.flows.save('tons', {{params: {{vessel: 'Aegir'}}}}); await cua.flows.run('tons', {{vessel: 'Ran'}})""")
    assert site.all_hits() == ["Aegir", "Aegir 7", "Ran", "Ran 7"]


def test_a_drop_on_a_page_that_was_never_read_goes_to_the_box_and_not_its_label(agent, site):
    day = "<div role=gridcell aria-labelledby=day style=height:200px><a id=day aria-label='March 20'>20</a></div>"
    url = site.page(
        f"<p>Dentist</p>{day}<body onmouseup=\"hit(event.target.tagName); document.body.append('Moved')\">"
    )
    agent.js(f"await (await (await cua.getBrowser()).tabs.new('{url}')).drag('Dentist', 'March 20')")
    assert site.all_hits() == ["DIV"]


def test_a_secret_that_the_page_repeats_is_masked_from_then_on(shared_home, site):
    site.page(
        "<script>document.write('Wrong: ' + new URLSearchParams(location.search).get('w'))</script>", "/next"
    )
    url = site.page("<form action=/next><label>Key <input name=w type=password></label></form>")
    with closing(Client(shared_home, CU_POLICY="auto", CU_SECRET_ECHO__PASSWORD='é "s3cret"&')) as keeper:
        keeper.open(url)
        keeper.js("await tab.setValue('Key', 'old', {submit: true}); await cua.flows.save('echo')")
        page = keeper.js("await cua.flows.run('echo')")
        tab = re.search(r"Browser tab: (\w+)", page)[1]
        later = keeper.js(
            f"console.log((await (await cua.getTab('{tab}')).getText({{emit: false}})).toUpperCase())"
        )
    assert "?w=[masked]" in page and "Wrong: [masked]" in page and "WRONG: [MASKED]" in later
    assert "s3cret" not in (page + later).lower() and "s3cret" in site.requests[-1]


def test_a_secret_that_the_agent_passes_is_masked_and_is_not_saved(shared_home, site):
    url = site.page("<label>Word <input oninput=\"said.innerText = 'Got ' + value\"></label><p id=said>")
    script = (
        f"const tab = await cua.createBrowserTab('chrome', '{url}'); await tab.fill({{Word: params.word}})"
    )
    shared_home.write("cu/flows/given.js", f"// cu flow, format 1\n// @secret word\n{script}")
    with closing(Client(shared_home, CU_POLICY="auto")) as agent:
        code = "await cua.flows.run('given', {word: 'tide  Table-77 '}); await cua.flows.save('given-again')"
        shown = agent.js(code, timeout_ms=COLD_START_MS)
    assert "Got [masked]" in shown and "// @secret word" in shown and "Table-77" not in shown


def test_tabs_that_replays_left_do_not_pile_up(home, site):
    url = site.page("<button>Go</button>")
    opening = f"await cua.createBrowserTab('chrome', '{url}?' + n, {{emit: false}})"
    header = "// cu flow, format 1\n// @param count 1\n"
    home.write("cu/flows/many.js", f"{header}for (let n = 0; n < params.count; n++) {opening}")
    with closing(Client(home, CU_POLICY="auto")) as agent:
        agent.js("await cua.flows.run('many', {count: 7})", timeout_ms=COLD_START_MS)
        agent.js(f"await (await cua.getTab({{url: '{url}?0'}})).click('Go')")
    with closing(Client(home, CU_POLICY="auto")) as agent:
        agent.js("await cua.flows.run('many', {count: 1})")
        left = agent.js(
            "console.log((await cua.listTabs({emit: false})).map(each => each.url.at(-1)).sort().join(''))"
        )
    assert left == "0023456"


def test_locators_and_a_tab_that_was_open_already_are_saved(agent, site):
    page = "<section><h2>{0}</h2><p>Note <input oninput=\"hit('{0} ' + value)\"></section>"
    agent.open(site.page(page.format("Port") + page.format("Starboard") + "<output>ETA 6</output>"))
    saved = agent.js("""await cua.flows.start(); await tab.playwright.locator('input').last().fill('rope')
        await tab.playwright.getByRole('status').innerText(); await cua.flows.save('note', {params: {note: 'rope'}})""")
    assert "Starboard > Note" in saved, saved
    assert agent.js("console.log(await cua.flows.run('note', {note: 'sail'}))").count("ETA 6") == 1
    assert site.all_hits() == ["Starboard rope", "Starboard sail"]


def test_the_fields_that_a_failed_fill_did_set_are_saved(agent, site):
    begin(agent, site.page(SIGN_IN))
    agent.js_error("await tab.fill({User: 'dana', Nowhere: 'x'})")
    saved = agent.js("await tab.click('Sign in'); await cua.flows.save('partly')")
    assert 'await tab.fill({User: "dana"});' in saved and "Nowhere" not in saved


def test_a_password_is_never_saved_however_it_is_entered(agent, shared_home, site):
    url = site.page(SIGN_IN)
    ways = [
        "tab.fill({User: 'dana', Key: word})",
        "tab.click('Key'); await tab.typeText(null, word + '\\n')",
        "tab.paste('Key', word)",
        "tab.playwright.getByLabel('Key').fill(word)",
        "tab.click('Key'); await tab.playwright.keyboard.type(word)",
        f"tab.goto('{url}?token=' + word)",
    ]
    for number, way in enumerate(ways):
        begin(agent, url)
        agent.js(f"var word = '{SECRET}'; await {way}; await cua.flows.save('way-{number}')")
        text = flow_file(shared_home, f"way-{number}").read_text()
        assert "// @secret " in text and SECRET not in text, way
    begin(agent, url)
    assert "key by key" in agent.js_error("await tab.pressKey('Key', 'x'); await cua.flows.save('keys')")


def test_the_command_takes_a_secret_from_the_environment_and_keeps_it_to_its_site(
    agent, shared_home, site, other_site
):
    begin(agent, site.page(SIGN_IN, "/in"))
    params = json.dumps({"user": "dana", "origin": site.origin})
    agent.js(f"""await tab.fill({{User: 'dana', Key: 'old-secret'}}); await tab.click('Sign in'); await tab.getText()
        await cua.flows.save('sign-in', {{params: {params}}})""")
    assert "CU_SECRET_SIGN_IN__PASSWORD" in agent.js_error(f"await cua.flows.run('sign-in', {params})")
    other_site.page(SIGN_IN, "/in")

    def run(origin):
        variables = {"CU_POLICY": "auto", "CU_SECRET_SIGN_IN__PASSWORD": SECRET}
        done = shared_home.cu(
            "flows", "run", "sign-in", "user=eli", f"origin={origin}", "--json", **variables
        )
        assert SECRET not in done.stdout + done.stderr
        return done.returncode, json.loads(done.stdout)

    status, answer = run(site.origin)
    assert status == 0 and "Sign in" in answer["result"] and site.all_hits()[1:] == [f"eli/{SECRET}"]
    status, answer = run(other_site.origin)
    assert status == 1 and "only what its file lists" in answer["error"] and not other_site.all_hits()


def test_a_value_worked_out_from_a_read_is_not_entered_once_that_read_has_changed(agent, site):
    page = "<p>Total: {}</p><label>Pay <input oninput=hit(value)></label>"
    begin(agent, site.page(page.format(4711), "/bill"))
    agent.js(
        "await tab.setValue('Pay', (await tab.getText()).match(/Total: (\\d+)/)[1]); await cua.flows.save('pay')"
    )
    agent.js("await cua.flows.run('pay')")
    site.page(page.format(12), "/bill")
    assert "this read has changed" in agent.js_error("await cua.flows.run('pay')")
    assert site.all_hits() == ["4711", "4711"]


def test_steps_that_a_replay_could_not_check_are_saved_only_on_request(agent, site):
    begin(agent, site.page("<button onclick=hit(1)>Go</button>"))
    agent.js("await tab.click([300, 300]); await tab.playwright.evaluate('1'); await tab.click('Go')")
    error = agent.js_error("await cua.flows.save('blind')")
    assert re.findall(r"Step (\d)", error) == ["2", "3"]
    assert "[300, 300]" in agent.js("await cua.flows.save('blind', {points: true, skip: [3]})")


def test_saving_is_asked_each_time_and_a_replay_needs_the_same_approvals(agent, shared_home, site):
    url, path = site.page("<button onclick=hit(1)>Go</button>"), flow_file(shared_home, "go")
    with closing(Client(shared_home, elicits=True, CU_PROMPTS="harness")) as asked:
        asked.answer = "session"
        asked.open(url)
        asked.js("await tab.click('Go'); await cua.flows.save('go')")
        assert f"save the flow go, which uses {site.origin}?" in asked.asked[-1]["message"]
        first, asked.answer = path.read_text(), "deny"
        assert "already" in asked.js_error("await tab.hover('Go'); await cua.flows.save('go')")
        assert "not approved" in asked.js_error("await cua.flows.save('go', {overwrite: true})")
        assert "in place of the old one" in asked.asked[-1]["message"] and path.read_text() == first
    refused = shared_home.cu("flows", "run", "go", CU_POLICY="safe")
    assert refused.returncode == 1 and "not approved" in refused.stderr and site.all_hits() == ["1"]
    assert "Saved flows here: go()." in agent.open(url) and "Saved flows" not in agent.open(url)


def test_a_replay_asks_for_the_person_where_they_stepped_in(shared_home, site):
    with closing(Client(shared_home, elicits=True, CU_PROMPTS="harness", CU_POLICY="auto")) as asked:
        asked.answer = "session"
        asked.open(site.page("<button onclick=hit(1)>Go</button>"))
        asked.js(
            "await cua.askUser('Please sign in', tab); await tab.click('Go'); await cua.flows.save('visit')"
        )
        asked.answer = "deny"
        assert 'cua.askUser("Please sign in", tab)' in asked.js_error("await cua.flows.run('visit')")
        assert len(asked.asked) == 2 and site.all_hits() == ["1"]
