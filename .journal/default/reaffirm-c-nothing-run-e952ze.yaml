# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-c-nothing-run-e952ze
kind: reaffirmation
time: '2026-12-25T18:08:33.002Z'
author: agent
target: c-nothing-is-run
note: The git commands that stay running are started in batch.py now.
citations:
- type: rule
  ref: no import subprocess in agent_journal except agent_journal/git/repository.py agent_journal/checks/toolchain.py agent_journal/git/user_tools.py agent_journal/git/attributes.py agent_journal/code/syntax/trial.py
  to: no import subprocess in agent_journal except agent_journal/git/repository.py agent_journal/checks/toolchain.py agent_journal/git/user_tools.py agent_journal/git/batch.py agent_journal/code/syntax/trial.py
base: ad364348fdebf0b796fa61ef8d7f94519a6f5a0b
