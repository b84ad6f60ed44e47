"""Every JSON file that cu keeps: each opens as release 0.1 wrote it, and none loses a key."""

import copy
import json

import pytest

from cu_core import FileProblem, VersionedFile
from cu_core.approvals.grants import Grants
from cu_core.approvals.stores import ConversationGrants
from cu_core.browser.chromium.options import AttachChoice
from cu_core.browser.chromium.ownership import Launches
from cu_core.browser.http.bearer import Token
from cu_core.desktop import private
from cu_core.runtimes.codex import journal, stores, surface
from cu_core.setup.record import Record

PROCESS = {"pid": 7, "started": 1.5}
ANSWERS = {"allowed": [{"kind": "site", "id": "https://a.test"}], "denied": [{"kind": "app", "id": "b"}]}
LAUNCH = {"browser": PROCESS, "service": None, "profile": "/p", "port": 9222, "headless": True}
TURN = {
    "turn": {"id": "t", "session": {"id": "s", "harness": "pi"}, "agent": None},
    "ids": {"session": "s", "turn": "t", "holder": "h"},
    "codex_home": "/c",
    "chrome": False,
    "runtime": PROCESS,
    "owner": None,
    "attempts": 0,
}
INSTALLATION = {
    "saved_context": {"harness": "pi"},
    "saved_edits": [{"type": "TextBlock"}],
    "variables": {"A": None},
}
RELEASED = {
    Grants: ANSWERS,
    ConversationGrants: {**ANSWERS, "session": "s", "owner": PROCESS},
    AttachChoice: {"url": "http://127.0.0.1:9222", "folder": None},
    Launches: {"launches": [LAUNCH], "service": PROCESS},
    Token: {"token": "t"},
    private._Record: {
        "desktop": {"size": "1x1", "folder": "/f", "variables": {"A": "b"}, "processes": [PROCESS]}
    },
    journal._Journal: {"turns": [TURN]},
    stores.Revocations: {"count": 1},
    surface._Cached: {"key": "k", "instructions": "i", "tools": [{"name": "js"}]},
    Record: {
        "installations": [INSTALLATION],
        "files": {"/a": {"original": "eA==", "digest": "d"}},
        "folders": ["/"],
    },
}


def objects(data):
    if isinstance(data, dict):
        yield data
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from objects(each)


def rewritten(path, shape, content):
    path.write_text(json.dumps(content), "utf-8-sig")
    with VersionedFile(path, shape).editing():
        pass
    return json.loads(path.read_bytes())


@pytest.mark.parametrize("shape", RELEASED)
def test_a_released_file_opens_whole_even_with_a_bom(tmp_path, shape):
    content = {"version": 1, **RELEASED[shape]}
    written = rewritten(tmp_path / "file.json", shape, content)
    for before, after in zip(objects(content), objects(written), strict=True):
        assert before.keys() <= after.keys()
        assert all(after[key] == value for key, value in before.items() if not isinstance(value, dict | list))


@pytest.mark.parametrize("shape", RELEASED)
def test_a_key_added_anywhere_is_kept_or_named(tmp_path, shape):
    path = tmp_path / "file.json"
    for place in range(len(list(objects(RELEASED[shape])))):
        content = json.loads(json.dumps(RELEASED[shape]))
        edited = list(objects(content))[place]
        # A value like its neighbours', in case this object is a map.
        edited["mine"] = copy.deepcopy(next(iter(edited.values())))
        try:
            rewritten(path, shape, content)
        except FileProblem as error:
            assert "unknown key 'mine'" in str(error)
        assert '"mine"' in path.read_text()
