kind: reaffirmation
target: c-hooks-do-not-block
title: A failure of the tool never blocks a commit or an agent's tool call.
note: Only names changed.
citations:
- type: codebase
  ref: agent_journal/hook.py:git_hook
  to: agent_journal/check/git_hook.py:git_hook
  change: result = run → _report
  pin: {path: agent_journal/check/git_hook.py, symbol: git_hook, blob: 187be94be5df97a076d1a1952483af11355412cf, line: '27', fingerprint: 'v2:da1b0f.5969a7d3ca.b824cefe15.d4c2bafb20.0.2be0906ccf86aaf8.9', around: none, core: 8d0ad2b6be07.fd6.4f5.844, dirty: true}
- type: codebase
  ref: agent_journal/agent_hook.py:agent_hook
  to: agent_journal/agents/hook.py:agent_hook
  change: none; it is only pinned anew
  pin: {path: agent_journal/agents/hook.py, symbol: agent_hook, blob: 9fab90c0fc61cdf3272e1714c33647fbfbc49c70, line: '18', fingerprint: 'v2:da1b0f.252a520226.c4e046bb88.aa6c8f5c19.0.ce08ac9d9b4ccfcf.9', around: none, core: e0e1edd621fe.b93.4f5.844}
- type: codebase
  ref: hooks/pre-commit:journal
  change: none; it is only pinned anew
  pin: {path: hooks/pre-commit, symbol: journal, blob: 7297c545b7980ec93bed7f9bf046f5462a013718, line: '69', fingerprint: 'v2:f0161e.d1699102a4.0.a46b923196.0.5b09fe891b1cf056.9', around: none}
replaces: [reaffirm-c-hooks-not-block-58f0a5]
author: agent
time: '2027-01-03T02:38:50.616Z'
id: reaffirm-c-hooks-not-block-35wv0n
base: fd9e6146eb879b06f3e3803c1a10cd408e531ffb
schema: 3
