# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: d-parse-on-trial
kind: decision
time: '2026-12-25T15:23:13.398Z'
author: agent
question: How does a run survive a grammar that crashes or hangs?
chosen: One helper process parses each text first
rationale: Scanners are C, and a segfault cannot be caught. Trees cannot cross processes, so a text that survives is parsed twice.
rejected:
- A guard for each known crash, which misses the next one
influences:
- type: codebase
  role: decisive
  ref: agent_journal/code/syntax/parsing.py:is_safe
  pin:
    path: agent_journal/code/syntax/parsing.py
    symbol: is_safe
    blob: 59f1ef0753881976a832695e100aa53e06954f57
    fingerprint: v2:da1b0f.0867a7ccc5.4d4ec277ee.1c853ca7a8.0.de932ab374d66e0d.9
    reads:
    - _HARMLESS_SIZE 55c903b538
base: a81c3d995374a05bc677fa8d7db6e6e068469aed
