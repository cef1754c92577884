# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: reaffirm-c-hooks-not-block-67gkbh
kind: reaffirmation
time: '2026-12-25T14:45:18.500Z'
author: human
target: c-hooks-do-not-block
note: The hook's text comes from another module. It still catches every error.
replaces:
- reaffirm-c-hooks-not-block-h589wd
citations:
- type: codebase
  ref: agent_journal/hook.py:git_hook
  to: agent_journal/entrypoints/git_hook.py:git_hook
  pin:
    path: agent_journal/entrypoints/git_hook.py
    symbol: git_hook
    blob: c7ba5829e950764d209cd9ba40ebd73a8cb79464
    fingerprint: v1:da1b0f.5969a7d3ca.b824cefe15.7f082d219f.0.38c1dc5d65caf3ac.9
- type: codebase
  ref: agent_journal/agent_hook.py:agent_hook
  to: agent_journal/entrypoints/agent_hook.py:agent_hook
  pin:
    path: agent_journal/entrypoints/agent_hook.py
    symbol: agent_hook
    blob: aede04342355e55bcb615e6aba5bfa13db969e54
    fingerprint: v1:da1b0f.252a520226.c4e046bb88.6a97648a1a.0.81c0086caad84122.9
base: 29a7f31abc4b287fb2eef7af1c17448b55a22466
