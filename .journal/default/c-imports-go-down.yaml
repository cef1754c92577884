# yaml-language-server: $schema=../../.journal-schema/record.schema.json
kind: constraint
statement: Imports go down the layers, and no two folders import each other in a circle.
rules:
- layers agent_journal/cli > agent_journal/lsp | agent_journal/mcp > agent_journal/journal > agent_journal/agents | agent_journal/site | agent_journal/status > agent_journal/adopt | agent_journal/check | agent_journal/read | agent_journal/record | agent_journal/setup > agent_journal/search > agent_journal/output > agent_journal/session > agent_journal/rules > agent_journal/citations > agent_journal/code | agent_journal/remote > agent_journal/store > agent_journal/git > agent_journal/masking > agent_journal/model > agent_journal/results > agent_journal/_version
- no cycle between agent_journal/*
author: agent
time: '2027-01-03T02:31:01.885Z'
id: c-imports-go-down
base: 1bcbbd6db6970e6d2727490be6a650ceb07c1e64
schema: 3
