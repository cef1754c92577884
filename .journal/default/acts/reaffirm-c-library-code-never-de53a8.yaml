kind: reaffirmation
target: c-library-code-never-prints
title: Below the ways in, code returns results and prints nothing.
note: Resolve the name, so that an alias counts and a look-alike does not.
citations:
- type: rule
  ref: no match (^|[^.\w])print\( in agent_journal/**/*.py except agent_journal/cli agent_journal/entrypoints agent_journal/render/terminal.py agent_journal/render/progress.py
  to: no call print in agent_journal/**/*.py except agent_journal/cli agent_journal/agents/hook.py agent_journal/check/git_hook.py agent_journal/output/terminal.py
  change: holds; 332 files examined
replaces: [reaffirm-c-library-code-never-j3ctks]
author: agent
time: '2027-01-03T02:56:15.093Z'
id: reaffirm-c-library-code-never-de53a8
base: 29e80e81856ba21aa82fd34ccc0208a694636d55
schema: 3
