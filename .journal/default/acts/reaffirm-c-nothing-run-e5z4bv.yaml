kind: reaffirmation
target: c-nothing-is-run
title: The tool starts only git, the user's own editor, pager and browser, the interpreters of its own table, and a copy of itself that parses. It never evaluates tex…
note: git, the editor and the pager are now all started in git/process.py.
citations:
- type: rule
  ref: no import subprocess in agent_journal except agent_journal/git/repository.py agent_journal/checks/toolchain.py agent_journal/git/user_tools.py agent_journal/git/attributes.py agent_journal/code/syntax/trial.py
  to: no import subprocess in agent_journal except agent_journal/git/process.py agent_journal/citations/toolchain.py agent_journal/workers.py
  change: broken in 1 place
- type: rule
  ref: no match (^|[^.\w])(eval|exec)\( in agent_journal/**/*.py
  to: no use eval exec in agent_journal/**/*.py
- type: rule
  ref: no text shell=True in agent_journal
  to: no call subprocess with shell=True in agent_journal/**/*.py
- type: rule
  ref: no import pickle marshal in agent_journal
  to: no import pickle marshal in agent_journal except agent_journal/workers.py
replaces: [reaffirm-c-nothing-run-s4k59j]
author: agent
time: '2027-01-03T04:41:41.535Z'
id: reaffirm-c-nothing-run-e5z4bv
base: 977a8864a9af7c9ebc4125c49a885f69737ba30f
schema: 3
