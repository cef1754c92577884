# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 3
id: reaffirm-c-nothing-run-hk5bzr
kind: reaffirmation
time: '2027-01-03T01:26:09.771Z'
author: agent
target: c-nothing-is-run
note: The module that starts the parsing copy has another name.
replaces:
- reaffirm-c-nothing-run-1s68dk
citations:
- type: rule
  ref: no import subprocess in agent_journal except agent_journal/git/repository.py agent_journal/checks/toolchain.py agent_journal/git/user_tools.py agent_journal/git/attributes.py agent_journal/code/syntax/trial.py
  to: no import subprocess in agent_journal except agent_journal/git/repository.py agent_journal/citations/toolchain.py agent_journal/git/user_tools.py agent_journal/git/batch.py agent_journal/code/syntax/parse_workers.py
base: d687e76742f35f3d8f79284bb392a67a65441418
