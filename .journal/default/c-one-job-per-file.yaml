# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: c-one-job-per-file
kind: constraint
time: '2026-12-25T11:08:03.908Z'
author: agent
statement: There is no module for odds and ends.
rules:
- no path agent_journal/**/utils.py agent_journal/**/util.py agent_journal/**/helpers.py
base: 44cf46d8c532ddd26e6ec302d6244e6a678306d9
