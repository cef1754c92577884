# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: d-archival-names-successor
kind: decision
time: '2026-12-25T16:07:55.886Z'
author: human
question: How does a later import link a record to a successor that is already committed?
chosen: It writes an archival that names the successor
rationale: Only amend rewrites a committed record, and only when a person asks. An act merges in any order, restore undoes it, and an older reader still sees the entry retired.
rejected:
- Adding supersedes to the successor's file
influences:
- type: codebase
  role: decisive
  ref: agent_journal/model/lifecycle.py:Lifecycle.successors
  pin:
    path: agent_journal/model/lifecycle.py
    symbol: Lifecycle.successors
    blob: d7f1ff94542d5709f1233e89bcfef09b9848e326
    fingerprint: v1:da1b0f.8c5cbc5b06.270d39f616.f2b3a3eb72.0.fd134bfb9673e29a.9
base: 1a6075af2a4c65dd07cbbc70639933ebf9474796
