schema: 1
id: reaffirm-d-checksummed-cache-n8q2gx
kind: reaffirmation
time: '2026-12-25T10:34:25.058Z'
author: agent
target: d-checksummed-cache
note: The code moved or its names changed; it does what it did.
citations:
- type: codebase
  ref: agent_journal/store/catalog.py:load
  to: agent_journal/store/blob_index.py:load
  pin:
    path: agent_journal/store/blob_index.py
    symbol: load
    blob: 46308bc0dd86d2d38fa4dd394331a171e657ad7b
    fingerprint: v1:da1b0f.86df0d80a5.b2a10e6671.4ea0fe83a3.0.59ef5373c4f55fff.9
- type: codebase
  ref: agent_journal/store/search_index.py:SearchIndex.__init__
  pin:
    path: agent_journal/store/search_index.py
    symbol: SearchIndex.__init__
    blob: e4d08b1a41c972c7c4ea9d4c3a47ede6ce0f24f0
    fingerprint: v1:da1b0f.f87a654f54.d5673df5f9.23e897fc49.0.fef99f25dca3aab2.9
base: 63088da2931834f02db81803c79768d89fc1e15d
