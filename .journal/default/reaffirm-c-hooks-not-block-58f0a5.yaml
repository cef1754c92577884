# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: reaffirm-c-hooks-not-block-58f0a5
kind: reaffirmation
time: '2027-01-02T19:31:46.899Z'
author: agent
target: c-hooks-do-not-block
note: The code lies in its feature's folder now.
replaces:
- reaffirm-c-hooks-not-block-67gkbh
citations:
- type: codebase
  ref: agent_journal/hook.py:git_hook
  to: agent_journal/check/git_hook.py:git_hook
  pin:
    path: agent_journal/check/git_hook.py
    symbol: git_hook
    blob: 1ed33aab8937c6ce01fbdf3fba2bc64f245a87a7
    fingerprint: v1:da1b0f.5969a7d3ca.b824cefe15.9f16a257a3.0.751834c326e6983c.9
- type: codebase
  ref: agent_journal/agent_hook.py:agent_hook
  to: agent_journal/agents/hook.py:agent_hook
  pin:
    path: agent_journal/agents/hook.py
    symbol: agent_hook
    blob: effae0715ffe49cc8ca84060c6053d83e1ca3f0e
    fingerprint: v1:da1b0f.252a520226.c4e046bb88.aa6c8f5c19.0.ce08ac9d9b4ccfcf.9
base: 6c4a67b9f4863fd988b4c0eccc3ec3100f0cf697
