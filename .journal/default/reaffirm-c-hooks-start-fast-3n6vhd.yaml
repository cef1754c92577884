# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-c-hooks-start-fast-3n6vhd
kind: reaffirmation
time: '2027-01-02T19:27:16.885Z'
author: agent
target: c-hooks-start-fast
note: The code lies in its feature's folder now.
citations:
- type: rule
  ref: no import click mcp pygit2 tree_sitter in agent_journal/entrypoints agent_journal/model
  to: no import click mcp pygit2 tree_sitter in agent_journal/agents agent_journal/check agent_journal/model
base: 137f493d6416136f81538ea02a1ca4cb0008f1a2
