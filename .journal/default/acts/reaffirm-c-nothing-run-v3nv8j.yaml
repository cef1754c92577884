kind: reaffirmation
target: c-nothing-is-run
title: The tool starts only git, the user's own editor, pager and browser, the interpreters of its own table, and a copy of itself that parses. It never evaluates tex…
note: Workers and their caller exchange pickles over their own pipes. No file is unpickled, and the cache stays JSON.
citations:
- type: rule
  ref: no import pickle marshal in agent_journal
  to: no import pickle marshal in agent_journal except agent_journal/workers.py
  change: broken in 2 places
- type: rule
  ref: no import subprocess in agent_journal except agent_journal/git/repository.py agent_journal/checks/toolchain.py agent_journal/git/user_tools.py agent_journal/git/attributes.py agent_journal/code/syntax/trial.py
  to: no import subprocess in agent_journal except agent_journal/git/repository.py agent_journal/citations/toolchain.py agent_journal/git/user_tools.py agent_journal/git/batch.py agent_journal/workers.py
replaces: [reaffirm-c-nothing-run-923q1d]
author: agent
time: '2027-01-03T02:45:27.790Z'
id: reaffirm-c-nothing-run-v3nv8j
base: 738a7b49eaea766a732bc2778035f8b3600c7679
schema: 3
