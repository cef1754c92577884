"""Our plugin for OpenCode, which is a whole file."""

from __future__ import annotations

import json
from pathlib import Path

from agent_journal.model.callbacks import Warn
from agent_journal.operations.agents.json_edits import line_end
from agent_journal.operations.agents.parts import Options

_FIRST_WORDS = "// Written by `agent-journal agent install opencode`"


def add(text: str, options: Options, warn: Warn) -> str:
    if text and not _is_ours(text, warn):
        return text
    source = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    plugin = source.replace("FLAGS = []", f"FLAGS = {json.dumps(options.hook_flags)}")
    return plugin.replace("\n", line_end(text))


def remove(text: str, warn: Warn) -> str:
    return "" if not text or _is_ours(text, warn) else text


def _is_ours(text: str, warn: Warn) -> bool:
    if not (is_ours := text.startswith(_FIRST_WORDS)):
        warn("it is not the plugin that install writes, and is kept")
    return is_ours
