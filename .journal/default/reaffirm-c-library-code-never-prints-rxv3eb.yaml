# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-c-library-code-never-prints-rxv3eb
kind: reaffirmation
time: '2027-01-02T19:27:16.700Z'
author: agent
target: c-library-code-never-prints
note: The code lies in its feature's folder now.
citations:
- type: rule
  ref: no match (^|[^.\w])print\( in agent_journal/**/*.py except agent_journal/cli agent_journal/entrypoints agent_journal/render/terminal.py agent_journal/render/progress.py
  to: no match (^|[^.\w])print\( in agent_journal/**/*.py except agent_journal/cli agent_journal/agents/hook.py agent_journal/check/git_hook.py agent_journal/output/terminal.py agent_journal/output/progress.py
base: 137f493d6416136f81538ea02a1ca4cb0008f1a2
