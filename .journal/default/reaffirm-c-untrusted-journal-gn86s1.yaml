schema: 1
id: reaffirm-c-untrusted-journal-gn86s1
kind: reaffirmation
time: '2026-12-25T10:34:26.479Z'
author: agent
target: c-untrusted-journal
note: The code moved or its names changed; it does what it did.
citations:
- type: codebase
  ref: agent_journal/git/snapshot.py:Snapshot._walk
  pin:
    path: agent_journal/git/snapshot.py
    symbol: Snapshot._walk
    blob: 2c7fd3384700ac8d8f53b6c1497466f36a4a4662
    fingerprint: v1:da1b0f.28e9a30cd8.9ed32050af.1f552b59dc.0.771cb537c29423a9.9
base: 63088da2931834f02db81803c79768d89fc1e15d
