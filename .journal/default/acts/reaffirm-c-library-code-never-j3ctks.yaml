kind: reaffirmation
target: c-library-code-never-prints
title: Below the ways in, code returns results and prints nothing.
note: The progress line is in terminal.py now.
citations:
- type: rule
  ref: no match (^|[^.\w])print\( in agent_journal/**/*.py except agent_journal/cli agent_journal/entrypoints agent_journal/render/terminal.py agent_journal/render/progress.py
  to: no match (^|[^.\w])print\( in agent_journal/**/*.py except agent_journal/cli agent_journal/agents/hook.py agent_journal/check/git_hook.py agent_journal/output/terminal.py
  change: holds; 330 files examined
replaces: [reaffirm-c-library-code-never-prints-rxv3eb]
author: agent
time: '2027-01-03T02:37:08.536Z'
id: reaffirm-c-library-code-never-j3ctks
base: 7eff41a1b0a52f667cdc927a4b32be4141ca7c55
schema: 3
