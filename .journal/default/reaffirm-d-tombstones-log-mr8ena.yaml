schema: 1
id: reaffirm-d-tombstones-log-mr8ena
kind: reaffirmation
time: '2026-12-25T10:34:25.961Z'
author: agent
target: d-tombstones-in-the-log
note: The code moved or its names changed; it does what it did.
citations:
- type: codebase
  ref: agent_journal/store/roster.py:tombstones
  to: agent_journal/store/tombstones.py:tombstones
  pin:
    path: agent_journal/store/tombstones.py
    symbol: tombstones
    blob: 52ed73206b96a3fcd4663a2cbafac7cec6a2a557
    fingerprint: v1:da1b0f.1680a56b9d.2d292a9400.1ab4124461.0.016041fd9631f52c.9
base: 63088da2931834f02db81803c79768d89fc1e15d
