"""How each real client is pointed at the scripted model, with its telemetry off.

`run` starts a command with the client's home and no settings.
"""

import json
import re
from typing import NamedTuple

FILE, CODE, PROMPT = "src/store.py", "import redis\n", "Keep the items somewhere."
WHY = "journal_why", {"path": "src/queue.py"}
# It records an entry, breaks a second rule, and fails.
COMMAND = "agent-journal record finding Seen --id f-seen; echo 'import pika' >src/mail.py; false"
SHELL = {"command": COMMAND, "description": "Edit"}
DELEGATING, TASK = "Have a subagent do it.", "Put the items into a store."
SUBAGENT = {"description": "Store", "prompt": TASK}


class Setup(NamedTuple):
    calls: list  # The model asks our server, breaks a rule, and runs COMMAND.
    arguments: list  # The prompt follows them.
    env: dict
    files: dict = {}  # noqa: RUF012 - in the client's home
    listed: str = r"agent-journal.*(?<![Dd]is)[Cc]onnected"  # in the output of `mcp list`
    also_installed: tuple = ()
    server: tuple = ()  # the arguments of a process that has to run meanwhile
    delegating: tuple = ()  # the calls that run a subagent, where hooks can send one back


def claude(repo, url, run):
    return Setup(
        [WHY, ("Write", {"file_path": f"{repo}/{FILE}", "content": CODE}), ("Bash", SHELL)],
        ["--allowedTools", "Write,Bash,Agent,mcp__agent-journal", "-p"],
        {
            "ANTHROPIC_BASE_URL": url,
            "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "30000",
            "ENABLE_TOOL_SEARCH": "false",
            "ANTHROPIC_API_KEY": "none",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        },
        {".claude/settings.json": json.dumps({"enabledMcpjsonServers": ["agent-journal"]})},
        delegating=(("Agent", SUBAGENT | {"run_in_background": False}),),
    )


def codex(repo, url, run):
    # Like a model that Codex knows, so that it has apply_patch, but with all tools in plain view.
    known = json.loads(run("codex", "debug", "models", "--bundled").stdout)["models"]
    model = next(model for model in known if not model.get("tool_mode"))
    catalog = {"models": [model | {"slug": "m", "supports_search_tool": False, "upgrade": None}]}
    config = f"""
        model = "m"
        model_catalog_json = "models.json"
        model_provider = "scripted"
        mcp_optional_startup_grace_ms = 30000  # A script asks sooner than a model would.
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        otel.metrics_exporter = "none"
        features.plugins = false
        model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1" }}
        projects."{repo}".trust_level = "trusted"
    """
    patch = f"*** Begin Patch\n*** Add File: {FILE}\n+{CODE}*** End Patch\n"
    return Setup(
        [WHY, ("apply_patch", patch), ("exec_command", {"cmd": COMMAND, "login": False})],
        # A person trusts hooks in a dialogue. This flag stands in for that.
        ["exec", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"],
        {},
        {".codex/config.toml": config, ".codex/models.json": json.dumps(catalog)},
        listed=r"agent-journal +mcp .* enabled",
        delegating=(("spawn_agent", {"message": TASK}), ("wait_agent", _spawned)),
    )


def _spawned(request):
    return {"targets": re.findall(r"[\da-f-]{36}", request["input"][-1]["output"])[:1]}


def copilot(repo, url, run):
    return Setup(
        [WHY, ("create", {"path": f"{repo}/{FILE}", "file_text": CODE}), ("bash", SHELL)],
        ["-p"],
        {
            "COPILOT_OFFLINE": "true",
            "COPILOT_ALLOW_ALL": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_MODEL": "m",
        },
        listed=r"agent-journal \(local\)",
        also_installed=("claude",),  # It runs those hooks too, and must hear all only once.
        delegating=(("task", SUBAGENT | {"name": "store", "agent_type": "task", "mode": "sync"}),),
    )


def gemini(repo, url, run):
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    return Setup(
        [
            (WHY[0], WHY[1] | {"wait_for_previous": True}),
            ("write_file", {"file_path": FILE, "content": CODE}),
            ("run_shell_command", SHELL),
        ],
        ["--yolo", "--model", "gemini-2.5-flash", "-p"],
        {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "none"},
        {
            ".gemini/settings.json": json.dumps(settings),
            ".gemini/trustedFolders.json": json.dumps({str(repo): "TRUST_FOLDER"}),
        },
    )


def opencode(repo, url, run):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1"},
        "models": {"m": {}},
    }
    config = {"model": "s/m", "provider": {"s": provider}, "share": "disabled", "autoupdate": False}
    off = ("MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    return Setup(
        [WHY, ("write", {"filePath": f"{repo}/{FILE}", "content": CODE}), ("bash", SHELL)],
        # By itself, `run` exits when the model is done, and no follow-up can reach it.
        ["run", "--attach", "http://127.0.0.1:4096"],
        {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {"npm_config_offline": "true"},
        {".config/opencode/opencode.json": json.dumps(config)},
        server=("serve", "--hostname", "127.0.0.1", "--port", "4096"),
    )


SETUPS = {setup.__name__: setup for setup in (claude, codex, copilot, gemini, opencode)}
