import pytest


@pytest.fixture
def files(home):
    """Gives the user's files as they are now. cu's own folder is left out."""

    def snapshot():
        found = [path for path in home.path.rglob("*") if not path.is_relative_to(home.cu_home)]
        return {path.relative_to(home.path).as_posix(): path.read_bytes() for path in found if path.is_file()}

    return snapshot
