schema: 1
id: reaffirm-c-hooks-not-block-vdbg7s
kind: reaffirmation
time: '2026-12-25T10:34:24.671Z'
author: agent
target: c-hooks-do-not-block
note: The code moved or its names changed; it does what it did.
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
    blob: a0c08ad98dc2f6353237b1b477639b5dca895fb4
    fingerprint: v1:da1b0f.252a520226.c4e046bb88.0c0e67b996.0.6ac8443b5071b881.9
base: 63088da2931834f02db81803c79768d89fc1e15d
