"""A pytest plugin that leaves each test file to the run that reaches it first. xdist cannot span several Wines."""

from functools import cache
from itertools import chain, pairwise
from pathlib import Path


def pytest_addoption(parser):
    parser.addoption("--claims", type=Path, metavar="DIR", help="the folder that the runs share")


@cache
def _claim(folder, file):
    try:
        (folder / file.replace("/", " ")).mkdir()
    except FileExistsError:
        return False
    return True


def pytest_runtestloop(session):
    if session.testsfailed or session.config.option.collectonly:
        return None
    folder = session.config.option.claims
    ours = (item for item in session.items if _claim(folder, item.nodeid.partition("::")[0]))
    for item, following in pairwise(chain(ours, [None])):
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        if session.shouldfail:
            raise session.Failed(session.shouldfail)
    return True
