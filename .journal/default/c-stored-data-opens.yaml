schema: 1
id: c-stored-data-opens
kind: constraint
time: '2026-12-25T05:12:07.717Z'
author: agent
statement: Records, pins, the config and the usage log of any release open in every later one.
origin: They are committed to users' repositories, or cannot be rebuilt.
influences:
- type: codebase
  role: decisive
  ref: agent_journal/model/kinds.py:SCHEMA
  pin:
    path: agent_journal/model/kinds.py
    symbol: SCHEMA
    blob: d5837807e985fd11b6e9813b4925c885d9788dae
    fingerprint: v1:da1b0f.2bf2779a08.0.0.7d6b8617bf.851dd01d8e546d70.1
- type: codebase
  role: supporting
  ref: agent_journal/store/usage.py:VERSION
  pin:
    path: agent_journal/store/usage.py
    symbol: VERSION
    blob: eb2af37a1c74ba51851432a76eac147991d10bcd
    fingerprint: v1:da1b0f.2bf2779a08.0.0.7d6b8617bf.851dd01d8e546d70.1
- type: codebase
  role: supporting
  ref: agent_journal/code/fingerprint.py:_FORMAT
  pin:
    path: agent_journal/code/fingerprint.py
    symbol: _FORMAT
    blob: c7e72f240142d85233cee30353790f6090792123
    fingerprint: v1:da1b0f.2bf2779a08.0.0.e70d7fdf10.b402deaf1348ee75.9
base: b7b4e9b97b2bd67de6f713435c584a930a831b0f
