"""The real Pi and Oh My Pi, in a scratch home, against a scripted model."""

import json
import os

from support.harness import Harness
from support.installs import node_24, npm_install

PI_VERSION = "1.11.0"
OMP_VERSION = "18.2.3"
BUN_VERSION = "1.5.0"


def _providers(model):
    mock = {"id": "mock", "input": ["text", "image"], "contextWindow": 200_000, "maxTokens": 4096}
    entry = {"baseUrl": f"{model.url}/v1", "api": "openai-completions", "apiKey": "dummy", "models": [mock]}
    return json.dumps({"providers": {"mock": entry}})


class Pi(Harness):
    name = "pi"
    trust_flags = ("--approve",)
    ready = r"\[Extensions\][\s\S]*mock"

    def __init__(self, home, model):
        super().__init__(home, model)
        modules = npm_install("pi", f"@earendil-works/pi-coding-agent@{PI_VERSION}", path_first=node_24())
        self.command = [node_24() / "node", modules / ".bin/pi"]
        home.env.update(PI_OFFLINE="1", PI_SKIP_VERSION_CHECK="1", PI_TELEMETRY="0")
        home.write(".pi/agent/models.json", _providers(model))
        settings = {"defaultProvider": "mock", "defaultModel": "mock", "retry": {"baseDelayMs": 10}}
        home.write(".pi/agent/settings.json", json.dumps(settings))


class OhMyPi(Harness):
    name = "omp"
    preselects = True
    trust_flags = ()
    ready = r"mock"

    def __init__(self, home, model):
        super().__init__(home, model)
        machine = "x64" if os.uname().machine == "x86_64" else "aarch64"
        package = f"@oven/bun-{os.uname().sysname.lower()}-{machine}"
        bun = npm_install("bun", f"{package}@{BUN_VERSION}") / package / "bin/bun"
        modules = npm_install("omp", f"@oh-my-pi/pi-coding-agent@{OMP_VERSION}", path_first=node_24())
        self.command = [bun, modules / ".bin/omp"]
        home.env.update(OMP_SKIP_SETUP="1", DO_NOT_TRACK="1")
        home.write(".omp/agent/models.yml", _providers(model))
        home.write(
            ".omp/agent/config.yml",
            "modelRoles: {default: mock/mock}\n"
            "startup: {checkUpdate: false}\n"
            'marketplace: {autoUpdate: "off"}\n'
            "disabledProviders: [ollama, llama.cpp, lm-studio]\n",
        )
