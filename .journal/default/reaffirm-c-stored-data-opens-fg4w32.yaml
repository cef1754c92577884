# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: reaffirm-c-stored-data-opens-fg4w32
kind: reaffirmation
time: '2026-12-25T11:08:04.144Z'
author: agent
target: c-stored-data-opens
note: Format 2 only adds to format 1, and a record gets it only when it needs it.
citations:
- type: codebase
  ref: agent_journal/model/kinds.py:SCHEMA
  to: agent_journal/model/format_version.py:schema_for
  pin:
    path: agent_journal/model/format_version.py
    symbol: schema_for
    blob: ffda2b5f93c08c7d8ba0e3426813d2f03e50b26a
    fingerprint: v1:da1b0f.83f988406d.4c51fb2644.12f4420528.0.2be7ad0aebbca4b5.9
base: 44cf46d8c532ddd26e6ec302d6244e6a678306d9
