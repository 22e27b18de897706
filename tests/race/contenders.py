"""How each agent is started, pointed at the model, and asked to read a file or run a command."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from replies import Call

PEERS = Path(os.environ.get("PEERS_DIR", "/nonexistent")).resolve()
OURS = Path(os.environ.get("AGENT_BIN") or "/nonexistent").resolve()
PROMPT = "Do the task."


@dataclass(frozen=True)
class Contender:
    """How to drive one agent. In env and files, @URL@ and @HOME@ are filled in for each run."""

    name: str
    protocol: str
    program: Sequence[str | Path]
    headless: Sequence[str]  # followed by the prompt, unless one of these is PROMPT
    interactive: Sequence[str]
    shell: Callable[[str], Call]
    read: Callable[[str], Call]
    install: Sequence[Path]
    env: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # relative to HOME
    line_prompt: bytes = b""  # for a line-mode REPL: the text that shows it is ready


CODEX_DIR = PEERS / "codex/node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl"
CODEX_CONFIG = """\
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features.apps = false
features.plugins = false
features.remote_plugin = false
features.daemon_updates = false
features.in_app_updates = false
notice.model_migrations = { "gpt-5.5" = "gpt-6-sol" }
model_providers.mock.name = "mock"
model_providers.mock.base_url = "@URL@/v1"
model_providers.mock.env_key = "MOCK_KEY"
model_providers.mock.wire_api = "responses"
projects."@HOME@/work".trust_level = "trusted"
"""
PI_MODELS = {
    "baseUrl": "@URL@/v1",
    "api": "openai-completions",
    "apiKey": "x",
    "models": [{"id": "test"}],
}
OPENCODE_DIR = PEERS / "opencode/node_modules/opencode-linux-x64"
OPENCODE_CONFIG = {
    "model": "mock/test",
    "autoupdate": False,
    "share": "disabled",
    "enabled_providers": ["mock"],
    "provider": {
        "mock": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": "@URL@/v1", "apiKey": "x"},
            "models": {"test": {}},
        }
    },
}
MINI_CONFIG = {
    "provider": "local",
    "providers": {"local": {"baseUrl": "@URL@/v1", "apiKey": "x", "model": "test"}},
    "agent": {"tier": "cloud", "maxIterations": 10_000},
}


def codex(name: str, sandbox: str) -> Contender:
    return Contender(
        name,
        "responses",
        program=[CODEX_DIR / "bin/codex"],
        headless=["exec", "--sandbox", sandbox],
        interactive=["--sandbox", sandbox],
        shell=lambda command: Call("exec_command", {"cmd": command}),
        read=lambda path: Call("exec_command", {"cmd": f"cat {path}"}),  # it has no read tool
        install=[PEERS / "codex"],
        env={"MOCK_KEY": "x"},
        files={".codex/config.toml": CODEX_CONFIG},
    )


def ours(name: str, *flags: str) -> Contender:
    return Contender(
        name,
        "chat",
        program=[OURS],
        headless=["-p", PROMPT, *flags, "-m", "openai:test"],
        interactive=["-m", "openai:test"],
        shell=lambda command: Call("bash", {"command": command}),
        read=lambda path: Call("read", {"path": path}),
        install=[OURS],
        env={"OPENAI_BASE_URL": "@URL@/v1", "OPENAI_API_KEY": "x", "AGENT_HOME": "@HOME@/.agent"},
    )


CONTENDERS = [
    ours("agent", "-y"),
    ours("agent-sandbox", "--mode", "auto"),
    codex("codex", "danger-full-access"),  # like for like: no other peer sandboxes its shell
    codex("codex-sandbox", "workspace-write"),
    Contender(
        "pi",
        "chat",
        program=[
            PEERS / "node/bin/node",
            PEERS / "pi/node_modules/@mariozechner/pi-coding-agent/dist/cli.js",
        ],
        headless=["--model", "mock/test", "-p"],
        interactive=["--model", "mock/test"],
        shell=lambda command: Call("bash", {"command": command}),
        read=lambda path: Call("read", {"path": path}),
        install=[PEERS / "pi"],
        env={"PI_OFFLINE": "1", "PI_TELEMETRY": "0", "PI_SKIP_VERSION_CHECK": "1"},
        files={".pi/agent/models.json": json.dumps({"providers": {"mock": PI_MODELS}})},
    ),
    Contender(
        "opencode",
        "chat",
        program=[OPENCODE_DIR / "bin/opencode"],
        headless=["run", "--auto"],
        interactive=[],
        shell=lambda command: Call("bash", {"command": command, "description": "Run a command"}),
        read=lambda path: Call("read", {"filePath": path}),
        install=[OPENCODE_DIR],
        env={"OPENCODE_PURE": "1", "npm_config_offline": "true"}
        | {
            f"OPENCODE_DISABLE_{x}": "1"
            for x in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        },
        files={".config/opencode/opencode.json": json.dumps(OPENCODE_CONFIG)},
    ),
    Contender(
        "agent-mini",
        "chat",
        program=[PEERS / "agent-mini/bin/agent-mini"],
        headless=["chat", "--yes", "--workspace", ".", "-m"],
        interactive=["chat", "--workspace", "."],
        shell=lambda command: Call("shell", {"command": command}),
        read=lambda path: Call("read_file", {"path": path}),
        install=[PEERS / "agent-mini"],
        files={".agent-mini/config.json": json.dumps(MINI_CONFIG)},
        line_prompt=b"You:",
    ),
    Contender(
        "marim",
        "chat",
        program=[PEERS / "marim-harness/bin/marim"],
        headless=["--mode", "auto", "-p"],
        interactive=[],
        shell=lambda command: Call("bash", {"command": command}),
        read=lambda path: Call("read_file", {"path": path}),
        install=[PEERS / "marim-harness"],
        env={
            "MARIM_PROVIDER": "local",
            "MARIM_BASE_URL": "@URL@/v1",
            "MARIM_API_KEY": "x",
            "MARIM_MODEL": "test",
        },
    ),
]
