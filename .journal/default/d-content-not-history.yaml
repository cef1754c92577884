schema: 1
id: d-content-not-history
kind: decision
time: '2026-12-25T05:12:07.717Z'
author: agent
question: What does a verdict on code rest on?
chosen: A fingerprint of the symbol's syntax, stored in the pin
rationale: Squashes, rebases and shallow clones lose commits and blobs. History only explains an alarm and rules out look-alikes.
rejected:
- Searching for the name, which misses most real changes
- Hashing the file or its raw tokens, which alarms on cosmetic edits
- Diffing against the commit of the record, which is often gone
reversibility: one-way
influences:
- type: codebase
  role: decisive
  ref: agent_journal/checks/codebase.py:_against_pin
  pin:
    path: agent_journal/checks/codebase.py
    symbol: _against_pin
    blob: f45bdb28df1f5a13cdf3073daa324bbcaa80ff2f
    fingerprint: v1:da1b0f.b0ef1fa3ac.9e0122773c.67c835cf6e.0.184f1f1f100aadb9.9
- type: codebase
  role: supporting
  ref: agent_journal/code/fingerprint.py:changes
  pin:
    path: agent_journal/code/fingerprint.py
    symbol: changes
    blob: c7e72f240142d85233cee30353790f6090792123
    fingerprint: v1:da1b0f.4477418acf.892adf648f.9ce930a479.0.76c7281ddf78348a.9
- type: codebase
  role: supporting
  ref: agent_journal/checks/moves.py:_Search._stood_beside
  pin:
    path: agent_journal/checks/moves.py
    symbol: _Search._stood_beside
    blob: fac9d8c9c800e29b43f2a7b54dde0cbf2c4da19a
    fingerprint: v1:da1b0f.53884edff7.c73e479c7a.de211216f6.0.79066226db6c09fc.9
- type: journal
  role: supporting
  ref: c-stored-data-opens
base: b7b4e9b97b2bd67de6f713435c584a930a831b0f
