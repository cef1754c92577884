# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: c-hooks-start-fast
kind: constraint
time: '2026-12-25T11:08:03.517Z'
author: agent
statement: Hooks load no library that they do not need, and the model loads none of the heavy ones.
origin: A slow hook gets uninstalled.
rules:
- no import click mcp pygit2 tree_sitter in agent_journal/entrypoints agent_journal/model
- no runtime-dependency mcp tree-sitter-language-pack in pyproject.toml
base: 44cf46d8c532ddd26e6ec302d6244e6a678306d9
