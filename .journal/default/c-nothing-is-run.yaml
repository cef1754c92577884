# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: c-nothing-is-run
kind: constraint
time: '2026-12-25T11:08:02.606Z'
author: agent
statement: The tool starts only git, the user's own editor, pager and browser, the interpreters of its own table, and a copy of itself that parses. It never evaluates text.
origin: A journal and the code that it cites are untrusted input.
rules:
- no match (^|[^.\w])(eval|exec)\( in agent_journal/**/*.py
- no text shell=True in agent_journal
- no import pickle marshal in agent_journal
- no import subprocess in agent_journal except agent_journal/git/repository.py agent_journal/checks/toolchain.py agent_journal/git/user_tools.py agent_journal/git/attributes.py agent_journal/code/syntax/trial.py
base: 44cf46d8c532ddd26e6ec302d6244e6a678306d9
