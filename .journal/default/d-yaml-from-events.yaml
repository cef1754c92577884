schema: 1
id: d-yaml-from-events
kind: decision
time: '2026-12-25T05:12:07.717Z'
author: agent
question: How are records parsed?
chosen: From the C parser's events, with every scalar as text
rationale: It is several times faster than a loader, gives line numbers, and refuses aliases and deep nesting before anything is built.
rejected:
- The safe loader, which turns 3.10 into a number and crashes on deep nesting
- The round-trip loader, which is far slower
influences:
- type: codebase
  role: decisive
  ref: agent_journal/store/yaml_reader.py:_build
  pin:
    path: agent_journal/store/yaml_reader.py
    symbol: _build
    blob: 7b1e3b290ccd4e30ab7241baa67de70d5aa272a9
    fingerprint: v1:da1b0f.bedeb47139.ecc43268d6.ff0e3b4b3d.0.b92f42931926a4a7.9
- type: journal
  role: supporting
  ref: c-untrusted-journal
base: b7b4e9b97b2bd67de6f713435c584a930a831b0f
