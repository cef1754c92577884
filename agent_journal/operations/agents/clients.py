"""The files of each client that `agent install` knows, and our part of each."""

from __future__ import annotations

from agent_journal.operations.agents import markdown_section, opencode_plugin, toml_settings
from agent_journal.operations.agents.json_settings import Hooks, Server, json_part
from agent_journal.operations.agents.parts import PROGRAM, TIMEOUT_SECONDS, Part

_SECONDS = {"timeout": TIMEOUT_SECONDS}
_MILLISECONDS = {"timeout": TIMEOUT_SECONDS * 1000}
_STDIO = {"type": "stdio", "command": PROGRAM, "args": ["mcp"]}
# An editor does not say in which folder it starts a server.
_IN_EDITOR = _STDIO | {"args": ["mcp", "--repo", "${workspaceFolder}"]}


def _events(tools: str) -> dict[str, str | None]:
    return {"SessionStart": None, "PostToolUse": tools, "Stop": None}


TARGETS = {
    "claude": (
        json_part(
            ".claude/settings.json",
            Hooks(_events("Read|Edit|MultiEdit|Write|NotebookEdit|Bash"), _SECONDS),
        ),
        json_part(".mcp.json", Server("mcpServers", _STDIO)),
    ),
    "codex": (
        Part(".codex/config.toml", toml_settings.add, toml_settings.remove),
        json_part(
            ".codex/hooks.json",
            Hooks(_events("apply_patch|Bash"), _SECONDS, windows_key="commandWindows"),
        ),
    ),
    "cursor": (
        json_part(".cursor/mcp.json", Server("mcpServers", _IN_EDITOR), comments=True),
        json_part(
            ".cursor/hooks.json",
            Hooks(
                {
                    "sessionStart": None,
                    "postToolUse": "Read|Write|Delete|Shell",
                    "preCompact": None,
                    "stop": None,
                },
                _SECONDS,
                grouped=False,
            ),
            comments=True,
            preamble={"version": 1},
        ),
    ),
    "gemini": (
        json_part(
            ".gemini/settings.json",
            # Its usual limit, ten minutes. Unless that is written, `mcp list` waits five seconds.
            Server("mcpServers", {"command": PROGRAM, "args": ["mcp"], "timeout": 600_000}),
            Hooks(
                {
                    "SessionStart": None,
                    "AfterTool": "^(read_file|write_file|replace|run_shell_command)$",
                    "AfterAgent": None,
                },
                {"name": PROGRAM, **_MILLISECONDS},
            ),
            comments=True,
        ),
    ),
    "copilot": (
        json_part(".github/mcp.json", Server("mcpServers", _STDIO)),
        json_part(".vscode/mcp.json", Server("servers", _IN_EDITOR), comments=True),
        json_part(
            f".github/hooks/{PROGRAM}.json",
            Hooks(
                _events("Read|Edit|Write|Bash") | {"PreCompact": None},
                _SECONDS,
                grouped=False,
                windows_key="powershell",
            ),
            preamble={"version": 1},
        ),
    ),
    "opencode": (
        json_part(
            "opencode.json",
            Server(
                "mcp", {"type": "local", "command": [PROGRAM, "mcp"], **_MILLISECONDS}, "command"
            ),
            comments=True,
            # OpenCode would add this line itself, and the file would outlast an uninstall.
            preamble={"$schema": "https://opencode.ai/config.json"},
            alternative="opencode.jsonc",
        ),
        Part(f".opencode/plugins/{PROGRAM}.js", opencode_plugin.add, opencode_plugin.remove),
    ),
    "agents-md": (Part("AGENTS.md", markdown_section.add, markdown_section.remove),),
}
