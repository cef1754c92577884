# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: reaffirm-c-hooks-not-block-h589wd
kind: reaffirmation
time: '2026-12-25T12:18:41.452Z'
author: agent
target: c-hooks-do-not-block
note: agent_hook now reads each client's payload. It still catches every error and returns 0, and only a stop is ever answered with a decision.
replaces:
- reaffirm-c-hooks-not-block-vdbg7s
citations:
- type: codebase
  ref: agent_journal/hook.py:git_hook
  to: agent_journal/entrypoints/git_hook.py:git_hook
  pin:
    path: agent_journal/entrypoints/git_hook.py
    symbol: git_hook
    blob: 8b76c7d77dc2a022a6241ff4f13e7291f76b9e89
    fingerprint: v1:da1b0f.5969a7d3ca.b824cefe15.9e495a02d5.0.a7a9821286b5c42a.9
- type: codebase
  ref: agent_journal/agent_hook.py:agent_hook
  to: agent_journal/entrypoints/agent_hook.py:agent_hook
  pin:
    path: agent_journal/entrypoints/agent_hook.py
    symbol: agent_hook
    blob: aede04342355e55bcb615e6aba5bfa13db969e54
    fingerprint: v1:da1b0f.252a520226.c4e046bb88.6a97648a1a.0.81c0086caad84122.9
base: be5ac8c59602d122954e85a66990617b2044ed7e
