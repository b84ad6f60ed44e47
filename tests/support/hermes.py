"""The real Hermes, in a scratch home, against a scripted model."""

from support.harness import Harness, say
from support.installs import python_install

VERSION = "0.19.0"
PACKAGES = (f"hermes-agent=={VERSION}", "aiohttp")


class Hermes(Harness):
    name = "hermes"
    ready = r"❯"
    headless_flag = "-z"
    interrupt_key = "C-c"
    numbered_lists = True

    def __init__(self, home, model):
        super().__init__(home, model)
        self.command = [python_install("hermes", *PACKAGES) / "hermes"]
        home.env.update(
            HERMES_DISABLE_LAZY_INSTALLS="1", OPENAI_API_KEY="dummy", AWS_EC2_METADATA_DISABLED="true"
        )
        self.config = home.write(
            ".hermes/config.yaml",
            f"""# The user's comment.
model:
  provider: custom
  default: mock
  base_url: {model.url}/v1
  api_key: dummy
  context_length: 200000
  supports_vision: true
security: {{tirith_enabled: false, allow_lazy_installs: false}}
model_catalog: {{enabled: false}}
""",
        )

    def start_afresh(self, terminal):
        say(terminal, "/new")
        terminal.wait_for("Approve Once")
        terminal.press("1")
        terminal.wait_for("Fresh start|New session started")
