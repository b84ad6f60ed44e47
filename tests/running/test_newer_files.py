import pytest

NEWER = '{"version": 9, "shape": "unknown"}\n'


@pytest.mark.parametrize(
    ("name", "content", "command"),
    [
        ("config.toml", "version = 9\nunknown = 1\n", "cross-turn off"),
        ("grants.json", NEWER, "sites allow example.test --unattended"),
        ("state/log/activity.jsonl", NEWER, "log"),
        ("state/setup/record.json", NEWER, "setup --agent cursor --yes"),
        ("state/setup/record.json", NEWER, "update --refresh"),
    ],
)
def test_a_file_from_a_newer_cu_is_refused_and_kept(home, name, content, command):
    path = home.write(f"cu/{name}", content)
    done = home.cu(*command.split())
    assert done.returncode == 1 and f"{path} has format 9, from a newer cu" in done.stderr
    assert path.read_text() == content
