# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 3
id: reaffirm-d-parse-trial-jkq9hz
kind: reaffirmation
time: '2027-01-03T01:26:09.908Z'
author: agent
target: d-parse-on-trial
note: The helper process is loaded only when a text needs it.
replaces:
- reaffirm-d-parse-trial-63q76s
citations:
- type: codebase
  ref: agent_journal/code/syntax/parsing.py:is_safe
  pin:
    path: agent_journal/code/syntax/parsing.py
    symbol: is_safe
    blob: aa104e6c245714a7cbd625e8ac8e8e6917907942
    fingerprint: v2:da1b0f.0867a7ccc5.f3f7a9d67c.01cf593107.0.e675686549afdf27.9
    reads:
    - _HARMLESS_SIZE 55c903b538
    - _WITHOUT_SCANNER 7a75b2b80f
base: d687e76742f35f3d8f79284bb392a67a65441418
