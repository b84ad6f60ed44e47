"""`cu browser serve`, and requests to it."""

import http.client
import json
import re
import subprocess

from support.browser_cli import BrowserCli
from support.home import CU


class Api:
    def __init__(self, home, program=CU, **variables):
        command = [program, "browser", "serve", "--port", "0"]
        self.process = subprocess.Popen(
            command, env={**home.env, **variables}, stdout=subprocess.PIPE, text=True
        )
        self.port = int(re.search(r":(\d+)/", self.process.stdout.readline())[1])
        self.token = BrowserCli(home)("token")

    def send(self, route, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=90)
        usual = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        sent = {**usual, **{name.replace("_", "-"): value for name, value in headers.items()}}
        connection.request("GET" if body is None else "POST", f"/api/browser/{route}", data, sent)
        response = connection.getresponse()
        return response.status, json.loads(response.read())

    def __call__(self, route, body=None, **headers):
        status, fields = self.send(route, body, **headers)
        assert status == 200, fields
        return fields
