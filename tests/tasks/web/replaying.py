"""Records a web task as a flow, and replays that in a fresh app with the task's other values."""

import json
from contextlib import closing

from support.waiting import until
from tasks.web.apps import PASSWORD
from tasks.web.playing import TASKS, Outcome, is_done, play

SECRETS = (PASSWORD, "Tide-7-table")
_CLOSE_TABS = """for (const {id, url} of await cua.listTabs())
  if (url.startsWith("http")) await (await cua.getTab(id)).close()"""


def replay(agent, name):
    task, flow = TASKS[name], name.replace("_", "-")
    with closing(task.app()) as app:
        agent.js("await cua.flows.start()")
        if not (recorded := play(agent, app, name)).is_done:
            return recorded._replace(transcript=f"The recording failed:\n{recorded.transcript}")
        # Each fresh app has a port of its own.
        params = {"origin": app.origin, **task.chosen(0)}
        options = {"params": params, "inside": dict.fromkeys(params, True), "points": True}
        saved = agent.result(agent.begin_js(f"await cua.flows.save('{flow}', {json.dumps(options)})"))
    assert not any(secret in saved.text for secret in SECRETS), saved.text
    if saved.is_error:
        return Outcome(False, saved.text, 0)
    secrets = dict(zip(("password", "password2"), SECRETS[: saved.text.count("// @secret")], strict=False))
    with closing(task.app()) as app:
        assert not is_done(name, app, "", which=1), "the task is done before it has begun"
        values = json.dumps({"origin": app.origin, **task.chosen(1), **secrets})
        ran = agent.result(
            agent.begin_js(f"void await cua.flows.run('{flow}', {values}, {{timeoutMs: 85000}})")
        )
        transcript = f"{saved.text}\n{ran.text}"
        try:
            until(lambda: ran.is_error or is_done(name, app, "", which=1), seconds=10)
        except AssertionError:
            return Outcome(False, f"The flow ran to its end, with the wrong effect:\n{transcript}", 0)
        finally:
            agent.call("js", {"code": _CLOSE_TABS})
        return Outcome(not ran.is_error, transcript, len(ran.text.encode()))
