"""cu's own browser starts, uploads and downloads in surroundings that are not the usual ones."""

import os
import shutil
from pathlib import Path

import pytest

from cu_core.browser.chromium.confinement import confined_folder
from cu_core.browser.chromium.locate import find_browser
from support.browser_cli import BrowserCli

# As the sandbox would, it refuses a profile that is anywhere else.
SANDBOX = """#!/bin/sh
case "$*" in *"--user-data-dir=$HOME/.var/app/org.chromium.Chromium/"*) ;; *) echo Permission denied >&2; exit 1 ;; esac
shift 4
exec {} "$@"
"""
EXPORTED = '#!/bin/sh\nexec {} run --branch=stable --arch=x86_64 org.chromium.Chromium "$@"\n'


def upload_and_download(cli, site):
    """Returns the download's path."""
    file = site.page(
        lambda request: request.reply("got", headers={"Content-Disposition": "attachment; filename=a"})
    )
    cli(
        "open",
        site.page(
            f"<a href={file}>Get</a><input type=file aria-label=File onchange=files[0].text().then(hit)>"
        ),
    )
    cli("upload", cli.ref("File"), cli.home.write("project/sent.txt", "sent"))
    saved = Path(cli("download", cli.ref("Get")))
    assert (site.next_hit(), saved.read_text()) == ("sent", "got")
    return saved


@pytest.mark.parametrize("folder", ["t" * 80, "missing"])
def test_a_tmpdir_that_chrome_cannot_use(home, site, folder):
    (home.path / ("t" * 80)).mkdir()
    BrowserCli(home, CU_POLICY="auto", TMPDIR=str(home.path / folder))(
        "open", site.page("<script>hit(1)</script>")
    )
    assert site.next_hit() == "1"


def test_a_state_folder_whose_name_is_not_utf8(home, site):
    odd = home.path / os.fsdecode(b"caf\xe9")
    cli = BrowserCli(home, CU_POLICY="auto", CU_HOME=str(odd), XDG_DATA_HOME=str(odd))
    assert upload_and_download(cli, site).resolve() == odd / "state/downloads/a"
    assert Path(cli("screenshot")).exists()


def test_a_confined_browser_is_given_only_what_it_can_reach(home, site):
    flatpak = home.write("bin/flatpak", SANDBOX.format(find_browser(None)))
    exported = home.write("bin/org.chromium.Chromium", EXPORTED.format(flatpak))
    for script in (flatpak, exported):
        script.chmod(0o755)
    home.write("cu/state/browser-profile/earlier", "")
    cli = BrowserCli(home, CU_POLICY="auto", CU_CHROME_PATH=str(exported))
    assert upload_and_download(cli, site) == home.cu_home / "state/downloads/a"
    [folder] = (home.path / ".var/app/org.chromium.Chromium").iterdir()
    assert (folder / "browser-profile/earlier").exists() and (folder / "downloads").exists()
    assert [each.name for each in folder.glob("uploads/*/*")] == ["sent.txt"]
    cli("reset", "--force")
    assert [each.name for each in folder.iterdir()] == ["downloads"]


def test_a_snap_is_known_by_its_link_or_by_ubuntu_s_launcher(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copy("/bin/sh", tmp_path / "snap-tool")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/chromium").symlink_to((tmp_path / "snap-tool").rename(tmp_path / "snap"))
    (tmp_path / "alias").symlink_to("bin/chromium")
    (tmp_path / "launcher").write_text(
        '#!/bin/sh\nif ! [ -x /snap/bin/chromium ]; then exit 1; fi\nexec /snap/bin/chromium "$@"\n'
    )
    for program in ("bin/chromium", "alias", "launcher"):
        assert confined_folder(str(tmp_path / program)).parent == tmp_path / "snap/chromium/common"
    assert confined_folder("/bin/sh") is None
