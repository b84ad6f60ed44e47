"""The real MCP clients that install from a registry, each in a scratch home against a scripted model."""

import json

from support.installs import cached, checked, node_24, npm_install, python_install
from support.model import Call, ScriptedModel, Seen
from support.openai_chat import OpenAIChatModel, offered_tools


class GeminiModel(ScriptedModel):
    def history(self, body):
        for content in body["contents"]:
            parts, result = content["parts"], None
            if content["role"] == "model":
                yield from [None] if any("functionCall" in part for part in parts) else []
                continue
            for part in parts:
                if response := part.get("functionResponse"):
                    images = [each["inlineData"]["data"] for each in response.get("parts", ())]
                    yield (result := Seen("\n".join(map(str, response["response"].values())), images))
                elif "inlineData" in part and result:
                    result.images.append(part["inlineData"]["data"])
                elif "text" in part:
                    yield part["text"]

    def respond(self, path, body):
        if not path.endswith(":streamGenerateContent"):
            return 404, "application/json", "{}"
        step = self.next_step(body)
        parts = (
            [{"text": step}]
            if isinstance(step, str)
            else [{"functionCall": {"name": f"mcp_cu_{call.tool}", "args": call.arguments}} for call in step]
        )
        reply = {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}
        return 200, "text/event-stream", f"data: {json.dumps(reply)}\n\n"


class _PlainClient:
    def __init__(self, home):
        self.home, self.model = home, self.model_type()
        self.program = self.install()
        (home.path / "programs").mkdir(exist_ok=True)
        (home.path / "programs" / self.name).symlink_to(self.program)
        home.env["PATH"] = f"{home.path / 'programs'}:{node_24()}:{home.env['PATH']}"
        self.prepare()

    def modules(self):
        return npm_install(self.name, self.package, path_first=node_24())

    def install(self):
        return self.modules() / ".bin" / self.name

    def command(self):
        return [self.program, "-p"]

    def headless(self, script, **variables):
        done = self.home.run(*self.command(), f"Please RUN:{script}", timeout=600, **variables)
        assert f"DONE-{script}" in done.stdout, done.stdout + done.stderr
        return self.model.seen[script]

    def close(self):
        self.model.close()


class Gemini(_PlainClient):
    name, package, model_type = "gemini", "@google/gemini-cli@0.72.0", GeminiModel

    def prepare(self):
        self.home.env.update(
            GEMINI_API_KEY="dummy",
            GOOGLE_GEMINI_BASE_URL=self.model.url,
            GEMINI_MODEL="gemini-2.5-flash",
            GEMINI_CLI_TRUST_WORKSPACE="true",
        )
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self.home.write(".gemini/settings.json", f"// Mine.\n{json.dumps(settings, indent=2)}")


class OpenCode(_PlainClient):
    name, package, model_type = "opencode", "opencode-ai@1.19.5", OpenAIChatModel

    def prepare(self):
        quiet = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS")
        self.home.env.update({f"OPENCODE_DISABLE_{what}": "1" for what in quiet}, npm_config_offline="true")
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"},
            "models": {"mock": {"modalities": {"input": ["text", "image"], "output": ["text"]}}},
        }
        settings = {"model": "mock/mock", "provider": {"mock": provider}, "permission": {"*": "ask"}}
        self.home.write(".config/opencode/opencode.json", f"// Mine.\n{json.dumps(settings, indent=2)}")

    def install(self):
        return min(self.modules().glob("opencode-*-*/bin/opencode"), key=lambda path: len(str(path)))

    def command(self):
        return [self.program, "run"]


class Copilot(_PlainClient):
    name, package, model_type = "copilot", "@github/copilot@1.0.102", OpenAIChatModel

    def prepare(self):
        self.home.env.update(
            COPILOT_OFFLINE="true",
            COPILOT_AUTO_UPDATE="false",
            COPILOT_PROVIDER_BASE_URL=f"{self.model.url}/v1",
            COPILOT_MODEL="gpt-4.1",
        )
        self.home.write(".copilot/config.json", json.dumps({"trustedFolders": [str(self.home.project)]}))
        self.home.write(".copilot/mcp-config.json", '// Mine.\n{"mcpServers": {}}')

    def install(self):
        return next(self.modules().glob("@github/copilot-*/copilot"))

    def command(self):
        return [self.program, "--allow-tool", "cu(js)", "-p"]


class Qwen(_PlainClient):
    name, package, model_type = "qwen", "@qwen-code/qwen-code@0.24.4", OpenAIChatModel

    def prepare(self):
        self.home.env.update(
            OPENAI_API_KEY="dummy", OPENAI_BASE_URL=f"{self.model.url}/v1", OPENAI_MODEL="qwen3-vl-plus"
        )
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        self.home.write(".qwen/settings.json", json.dumps(settings, indent=2))


class GrokModel(OpenAIChatModel):
    """Grok offers an MCP server's tools through one tool of its own."""

    def next_step(self, body):
        if "status row" in str(body["messages"][-1]):
            return "A side request."
        step = super().next_step(body)
        if not isinstance(step, list):
            return step
        return [
            Call("use_tool", {"tool_name": f"cu__{each.tool}", "tool_input": each.arguments}) for each in step
        ]


class Grok(_PlainClient):
    name, package, model_type = "grok", "@xai-official/grok@1.0.41", GrokModel

    def install(self):
        """Its install script would unpack the program into the real home."""
        packed = next(self.modules().glob("@xai-official/grok-*/bin/grok.br"))
        unpack = "fs.writeFileSync('grok', zlib.brotliDecompressSync(fs.readFileSync(process.argv[1])), {mode: 0o755})"

        def build(folder):
            checked(node_24() / "node", "-e", unpack, packed, cwd=folder)

        return cached("grok-program", self.package, build) / "grok"

    def prepare(self):
        self.home.env.update(XAI_API_KEY="dummy", GROK_DISABLE_AUTOUPDATER="1", GROK_TELEMETRY_ENABLED="0")
        self.home.write(
            ".grok/config.toml",
            f"""# Mine.
[models]
default = "mock"

[model.mock]
model = "mock"
base_url = "{self.model.url}/v1"
api_key = "dummy"
api_backend = "chat_completions"
context_window = 200000
""",
        )


class VibeModel(OpenAIChatModel):
    """Vibe offers an MCP server's tools as functions of its own TypeScript tool."""

    def next_step(self, body):
        step = super().next_step(body)
        if not isinstance(step, list):
            return step
        calls = (f"tools.mcp_cu.{each.tool}({json.dumps(each.arguments)})" for each in step)
        return [
            Call("run_typescript", {"code": f"async function main() {{ return await {call} }}"})
            for call in calls
        ]


class Vibe(_PlainClient):
    name, package, model_type = "vibe", "mistral-vibe==3.0.2", VibeModel

    def install(self):
        return python_install(self.name, self.package, python=">=3.12") / "vibe"

    def prepare(self):
        self.home.env["MOCK_KEY"] = "dummy"
        self.home.write(
            ".vibe/config.toml",
            f"""# Mine.
active_model = "mock"
enable_telemetry = false
enable_update_checks = false
enable_auto_update = false

[[providers]]
name = "mock"
api_base = "{self.model.url}/v1"
api_key_env_var = "MOCK_KEY"

[[models]]
name = "mock"
provider = "mock"
alias = "mock"
supports_images = true
""",
        )


class Cline(_PlainClient):
    name, package, model_type = "cline", "cline@3.0.76", OpenAIChatModel

    def install(self):
        return next(self.modules().glob("@cline/cli-*/bin/cline"))

    def prepare(self):
        self.home.env.update(CLINE_NO_AUTO_UPDATE="1", CLINE_TELEMETRY_DISABLED="1")
        provider = ("-p", "openai-compatible", "-k", "dummy", "-m", "gpt-4o", "-b", f"{self.model.url}/v1")
        done = self.home.run(self.program, "auth", *provider)
        assert done.returncode == 0, done.stdout + done.stderr

    def command(self):
        return [self.program, "--act", "--auto-approve", "true"]


class OpenClawModel(OpenAIChatModel):
    """OpenClaw offers an MCP server's tools through one tool of its own."""

    def next_step(self, body):
        step = super().next_step(body)
        if not (isinstance(step, list) and "tool_call" in offered_tools(body)):
            return step
        return [Call("tool_call", {"id": f"cu__{each.tool}", "args": each.arguments}) for each in step]


class OpenClaw(_PlainClient):
    name, package, model_type = "openclaw", "openclaw@2026.9.6", OpenClawModel

    def prepare(self):
        self.home.env.update(OPENCLAW_NO_AUTO_UPDATE="1", OPENCLAW_DISABLE_BONJOUR="1", OPENCLAW_OFFLINE="1")
        self.home.write(
            ".openclaw/openclaw.json",
            f"""// Mine.
{{
  tools: {{toolSearch: false}},
  update: {{checkOnStart: false}},
  agents: {{defaults: {{model: {{primary: 'mock/mock'}}}}}},
  models: {{
    catalogRefresh: {{enabled: false}},
    providers: {{
      mock: {{
        baseUrl: '{self.model.url}/v1', apiKey: 'dummy', api: 'openai-completions',
        models: [{{id: 'mock', name: 'Mock', input: ['text', 'image'], contextWindow: 200000}}],
      }},
    }},
  }},
}}
""",
        )

    def command(self):
        return [self.program, "agent", "--local", "--agent", "main", "--message"]
