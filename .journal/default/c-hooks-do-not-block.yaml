schema: 1
id: c-hooks-do-not-block
kind: constraint
time: '2026-12-25T05:12:07.717Z'
author: agent
statement: A failure of the tool never blocks a commit or an agent's tool call.
origin: A hook that gets in the way is uninstalled.
influences:
- type: codebase
  role: decisive
  ref: agent_journal/hook.py:git_hook
  pin:
    path: agent_journal/hook.py
    symbol: git_hook
    blob: 8bfb0dbd6ef66ac9a3ed704cca4da38ca31d1811
    fingerprint: v1:da1b0f.5969a7d3ca.b824cefe15.af90855980.0.2f9a2e98e789c976.9
- type: codebase
  role: supporting
  ref: agent_journal/agent_hook.py:agent_hook
  pin:
    path: agent_journal/agent_hook.py
    symbol: agent_hook
    blob: 13280d745f9d72f2926ae5180320bc7c82a77f22
    fingerprint: v1:da1b0f.252a520226.c4e046bb88.0c0e67b996.0.6ac8443b5071b881.9
- type: codebase
  role: supporting
  ref: hooks/pre-commit:journal
  pin:
    path: hooks/pre-commit
    symbol: journal
    blob: 104564a07a00651db4c829dd3e464a2f44c1b91e
    fingerprint: v1:f0161e.d1699102a4.0.a46b923196.0.5b09fe891b1cf056.9
base: b7b4e9b97b2bd67de6f713435c584a930a831b0f
