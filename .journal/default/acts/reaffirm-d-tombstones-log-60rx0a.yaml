kind: reaffirmation
target: d-tombstones-in-the-log
title: Where do tombstones live?
note: The code moved, unchanged.
citations:
- type: codebase
  ref: agent_journal/store/roster.py:tombstones
  to: agent_journal/store/usage.py:tombstones
  change: moved to agent_journal/store/usage.py:tombstones, unchanged
  pin: {path: agent_journal/store/usage.py, symbol: tombstones, blob: 9e8519e4428a5e8195904f2e10d554ec3c06c583, line: '272', fingerprint: 'v2:da1b0f.1680a56b9d.2d292a9400.1ab4124461.0.016041fd9631f52c.9', around: none, core: 09963875b981.c01.4f5.697, dirty: true}
replaces: [reaffirm-d-tombstones-log-mr8ena]
author: agent
time: '2027-01-03T02:49:54.260Z'
id: reaffirm-d-tombstones-log-60rx0a
base: 98a98f01c988ae667b2346fe69db4f46ab36f393
schema: 3
