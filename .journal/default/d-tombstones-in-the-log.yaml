schema: 1
id: d-tombstones-in-the-log
kind: decision
time: '2026-12-25T05:12:07.717Z'
author: agent
question: Where do tombstones live?
chosen: In the usage log
rationale: The checkout cannot rebuild them, and deleting the cache must not change what search --all finds.
rejected:
- In the cache, beside the search index
influences:
- type: codebase
  role: decisive
  ref: agent_journal/store/roster.py:tombstones
  pin:
    path: agent_journal/store/roster.py
    symbol: tombstones
    blob: 1fdb8bb6be39d2131f733c8c7ed7ce989cd3c076
    fingerprint: v1:da1b0f.1680a56b9d.2d292a9400.1ab4124461.0.016041fd9631f52c.9
- type: journal
  role: supporting
  ref: d-checksummed-cache
base: b7b4e9b97b2bd67de6f713435c584a930a831b0f
