"""Flows in apps, judged by what the app prints."""

import re

FORM = ("zenity", "--forms", "--add-entry=Name", "--add-password=Key", "--add-entry=Town")


def test_indexes_become_names_and_a_password_is_left_out(bare_desk, agent):
    form = bare_desk.open(*FORM).bind(agent)
    name = re.search(r"(\d+) text \(.*\) Name", agent.js("await app.getAXState({whole: true})"))[1]
    key, ok = form.index("password text"), form.index("button OK")
    saved = agent.js(f"""await cua.flows.start(); await app.setValue({name}, 'Ada'); await app.setValue({key}, 'first')
        await app.click({key}); await app.pressKey('End'); await app.typeText('second'); await app.click({ok})
        await cua.flows.save('form', {{params: {{name: 'Ada'}}}})""")
    assert 'await app.setValue("Name", params.name);' in saved and 'await app.click("OK");' in saved, saved
    assert "first" not in saved and "second" not in saved
    assert form.answer() == "Ada|firstsecond|"

    form = bare_desk.open("zenity", "--forms", *reversed(FORM[2:])).bind(agent)
    agent.js("await cua.flows.run('form', {name: 'Bo', password: 'one', password2: 'two'})")
    assert form.answer() == "|onetwo|Bo"
