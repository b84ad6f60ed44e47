"""cu holds each new frame until it has seen it, and must let everything else run."""

from functools import partial

import pytest


@pytest.mark.parametrize("is_framed", [False, True])
@pytest.mark.parametrize(
    "start",
    [
        "new Worker('/worker.js')",
        "new Worker('/worker.js', {type: 'module'})",
        "new Worker('/outer.js')",
        "new SharedWorker('/worker.js')",
        "navigator.serviceWorker.register('/worker.js')",
        "new AudioContext().audioWorklet.addModule('/empty.js').then(() => hit('ran'))",
        "CSS.paintWorklet.addModule('/empty.js').then(() => hit('ran'))",
    ],
)
def test_a_page_s_workers_run(agent, site, other_site, start, is_framed):
    owner = other_site if is_framed else site
    for name, source in {
        "worker": "fetch('/hit?ran')",
        "outer": "new Worker('/worker.js')",
        "empty": "",
    }.items():
        owner.routes[f"/{name}.js"] = partial(
            lambda source, request: request.reply(source, headers={"Content-Type": "text/javascript"}), source
        )
    page = owner.page(f"<script>kept = {start}</script>Text")
    agent.open(site.page(f"<iframe src={page}></iframe>") if is_framed else page)
    assert owner.next_hit() == "ran"
