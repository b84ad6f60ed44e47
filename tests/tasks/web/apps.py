"""The apps that the web tasks are set in. Each starts afresh, on loopback, in a folder of its own."""

import asyncio
import base64
import json
import os
import shutil
import socket
import subprocess
import tempfile
import urllib.request
from pathlib import Path

from support.installs import cached, checked, npm_install, python_install
from support.pdf import pdf_of
from support.site import Site, served_as
from support.waiting import until

PAGES = Path(__file__).with_name("pages")
USER, PASSWORD = "dana", "Passw0rd-demo"
PEOPLE = ["Ada Lovelace", "Alan Turing", "Grace Hopper", "Grace Kelly", "Linus Torvalds"]
LIBRARIES = """ag-grid-community@32.3.9 antd@5.29.3 react@18.3.1 react-dom@18.3.1 dayjs@1.11.23 flatpickr@4.6.13
sortablejs@1.15.7 quill@2.0.3 monaco-editor@0.52.2 @mui/material@5.18.0 select2@4.0.13 tom-select@2.7.0 jquery@3.8.0
jquery-ui-dist@1.13.3 nouislider@15.8.1 fullcalendar@6.1.22 tabulator-tables@6.7.1"""


class Widgets(Site):
    """Pages made of widget libraries. Each sends its library's own state with `save(name, data)`."""

    def __init__(self):
        super().__init__(folder=npm_install("widgets", *LIBRARIES.split()))
        self.saved = {}
        shared = (
            "<script>save = (name, data) => fetch('/save', {method: 'POST', body: JSON.stringify({[name]: "
            "data})})</script>"
        )
        for page in PAGES.glob("*.html"):
            self.page(shared + page.read_text("utf-8"), f"/{page.stem}")
        self.routes["/save"] = lambda request: (
            self.saved.update(json.loads(request.body)),
            request.reply(""),
        )
        self.routes["/people"] = lambda request: request.reply(
            json.dumps(
                [
                    each
                    for each in PEOPLE
                    if request.path.partition("=")[2].replace("%20", " ").lower() in each.lower()
                ]
            )
        )
        terms = ["General terms"] * 4 + ["The termination fee is 4,250 EUR", "Signatures"]
        self.routes["/contract.pdf"] = served_as("application/pdf", pdf_of(*terms))


class Server:
    headers = ()

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="cu-app-"))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.origin = f"http://127.0.0.1:{self.port}"
        self.place = {"cwd": self.folder, "env": {"PATH": os.environ["PATH"], "HOME": str(self.folder)}}
        command = list(map(str, self.prepare()))
        self.process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self.place
        )
        until(self._is_up, seconds=180)

    def _is_up(self):
        assert self.process.poll() is None, "the app ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def ask(self, path, body=None):
        headers = {"Content-Type": "application/json", **dict(self.headers)}
        request = urllib.request.Request(self.origin + path, body and json.dumps(body).encode(), headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    def close(self):
        self.process.terminate()
        self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)


class Gitea(Server):
    headers = (("Authorization", "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()),)

    def __init__(self):
        super().__init__()
        self.ask("/api/v1/user/repos", {"name": "notes", "auto_init": True, "issue_labels": "Default"})
        for title in ("Crash on start", "Typo in the manual", "Slow search"):
            self.ask(f"/api/v1/repos/{USER}/notes/issues", {"title": title})

    def prepare(self):
        import rattler

        async def install(folder):
            records = await rattler.solve(
                ["conda-forge"], ["gitea=1.25.5"], virtual_packages=rattler.VirtualPackage.detect()
            )
            await rattler.install(records, folder, show_progress=False)

        program = cached("gitea", "1.25.5", lambda folder: asyncio.run(install(folder))) / "bin/gitea"
        (settings := self.folder / "app.ini").write_text(
            f"I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\n[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {self.port}\n"
            f"ROOT_URL = {self.origin}/\nDISABLE_SSH = true\nOFFLINE_MODE = true\n[database]\nDB_TYPE = sqlite3\n"
            "[security]\nINSTALL_LOCK = true\n[cron.update_checker]\nENABLED = false\n"
        )
        gitea = [program, "-w", self.folder, "-c", settings]
        checked(*gitea, "migrate", **self.place)
        account = (
            f"--username {USER} --password {PASSWORD} --email d@example.test --must-change-password=false"
        )
        checked(*gitea, "admin", "user", "create", *account.split(), **self.place)
        return [*gitea, "web"]


class Jupyter(Server):
    def prepare(self):
        (self.folder / "draft.txt").write_text("Some words")
        options = f"""--allow-root --no-browser --ip 127.0.0.1 --port {self.port} --IdentityProvider.token=
  --LabApp.news_url=
        --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate --LabApp.extension_manager=readonly"""
        return [python_install("jupyter", "jupyterlab==4.7.0") / "jupyter-lab", *options.split()]


class Wagtail(Server):
    def prepare(self):
        programs = python_install("wagtail", "wagtail==8.1.1")
        checked(programs / "wagtail", "start", "site_", ".", **self.place)
        with (self.folder / "home/models.py").open("a") as models:
            models.write(
                '    body = RichTextField(blank=True)\n    content_panels = Page.content_panels + ["body"]\n'
            )
        models = self.folder / "home/models.py"
        models.write_text("from wagtail.fields import RichTextField\n" + models.read_text())
        with (self.folder / "site_/settings/base.py").open("a") as settings:
            settings.write("WAGTAIL_ENABLE_UPDATE_CHECK = False\nWAGTAIL_GRAVATAR_PROVIDER_URL = None\n")
        self.place["env"]["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
        manage = [programs / "python", "manage.py"]
        for step in (
            "makemigrations",
            "migrate",
            f"createsuperuser --noinput --username {USER} --email d@example.test",
        ):
            checked(*manage, *step.split(), **self.place)
        return [*manage, "runserver", "--noreload", f"127.0.0.1:{self.port}"]


class NodeRed(Server):
    def prepare(self):
        settings = {
            "uiHost": "127.0.0.1",
            "uiPort": self.port,
            "flowFile": "flows.json",
            "telemetry": {"enabled": False, "updateNotification": False},
            "externalModules": {"palette": {"allowInstall": False}},
            "editorTheme": {"tours": False, "palette": {"catalogues": []}},
        }
        (self.folder / "settings.js").write_text(f"module.exports = {json.dumps(settings)}")
        return ["node", npm_install("node-red", "node-red@4.1.18") / "node-red/red.js", "-u", self.folder]


class Streamlit(Server):
    def prepare(self):
        options = (
            f"--server.port {self.port} --server.address 127.0.0.1 --server.headless true "
            f"--browser.gatherUsageStats false"
        )
        return [
            python_install("streamlit", "streamlit==1.69.0") / "streamlit",
            "run",
            PAGES / "loan.py",
            *options.split(),
        ]


class TiddlyWiki(Server):
    def prepare(self):
        program = ["node", npm_install("tiddlywiki", "tiddlywiki@5.4.1") / "tiddlywiki/tiddlywiki.js", "wiki"]
        checked(*program, "--init", "server", **self.place)
        return [*program, "--listen", f"port={self.port}"]
