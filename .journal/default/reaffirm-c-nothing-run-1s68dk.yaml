# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-c-nothing-run-1s68dk
kind: reaffirmation
time: '2027-01-02T19:27:16.356Z'
author: agent
target: c-nothing-is-run
note: The code lies in its feature's folder now.
replaces:
- reaffirm-c-nothing-run-e952ze
citations:
- type: rule
  ref: no import subprocess in agent_journal except agent_journal/git/repository.py agent_journal/checks/toolchain.py agent_journal/git/user_tools.py agent_journal/git/attributes.py agent_journal/code/syntax/trial.py
  to: no import subprocess in agent_journal except agent_journal/git/repository.py agent_journal/citations/toolchain.py agent_journal/git/user_tools.py agent_journal/git/batch.py agent_journal/code/syntax/trial.py
base: 137f493d6416136f81538ea02a1ca4cb0008f1a2
