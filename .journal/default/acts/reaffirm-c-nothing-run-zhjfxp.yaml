kind: reaffirmation
target: c-nothing-is-run
title: The tool starts only git, the user's own editor, pager and browser, the interpreters of its own table, and a copy of itself that parses. It never evaluates tex…
note: Resolve the name, so that an alias counts and a look-alike does not.
citations:
- type: rule
  ref: no match (^|[^.\w])(eval|exec)\( in agent_journal/**/*.py
  to: no use eval exec in agent_journal/**/*.py
  change: holds; 347 files examined
- type: rule
  ref: no import pickle marshal in agent_journal
  to: no import pickle marshal in agent_journal except agent_journal/workers.py
- type: rule
  ref: no import subprocess in agent_journal except agent_journal/git/repository.py agent_journal/checks/toolchain.py agent_journal/git/user_tools.py agent_journal/git/attributes.py agent_journal/code/syntax/trial.py
  to: no import subprocess in agent_journal except agent_journal/git/repository.py agent_journal/citations/toolchain.py agent_journal/git/user_tools.py agent_journal/git/batch.py agent_journal/workers.py
replaces: [reaffirm-c-nothing-run-v3nv8j]
author: agent
time: '2027-01-03T02:56:14.266Z'
id: reaffirm-c-nothing-run-zhjfxp
base: 29e80e81856ba21aa82fd34ccc0208a694636d55
schema: 3
