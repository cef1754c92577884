# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-d-parse-trial-63q76s
kind: reaffirmation
time: '2026-12-25T15:59:47.721Z'
author: human
target: d-parse-on-trial
note: Grammars without a scanner need no trial.
citations:
- type: codebase
  ref: agent_journal/code/syntax/parsing.py:is_safe
  pin:
    path: agent_journal/code/syntax/parsing.py
    symbol: is_safe
    blob: dfd813f9af1105475f2cf0c2c47807357179a230
    fingerprint: v2:da1b0f.0867a7ccc5.4d4ec277ee.3db03ae1d1.0.c0d6981766638f80.9
    reads:
    - _HARMLESS_SIZE 55c903b538
    - _WITHOUT_SCANNER 7a75b2b80f
    dirty: true
base: b1a618f627905d3cd13161c3a914b06b77deb9ea
