# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: c-library-code-never-prints
kind: constraint
time: '2026-12-25T11:08:03.114Z'
author: agent
statement: Below the ways in, code returns results and prints nothing.
origin: The MCP server speaks on stdout, and Journal runs inside other programs.
rules:
- no match (^|[^.\w])print\( in agent_journal/**/*.py except agent_journal/cli agent_journal/entrypoints agent_journal/render/terminal.py agent_journal/render/progress.py
base: 44cf46d8c532ddd26e6ec302d6244e6a678306d9
