# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-d-checksummed-cache-7bbj2z
kind: reaffirmation
time: '2026-12-25T12:33:21.751Z'
author: agent
target: d-checksummed-cache
note: The index is still one checksummed value of the cache, rebuilt when it is missing
replaces:
- reaffirm-d-checksummed-cache-n8q2gx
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
    blob: 4a069b998e5fac2e3cba7a1fa9e5925202e4de06
    fingerprint: v2:da1b0f.f87a654f54.f287484093.7b38800859.0.3b24a0041e27d024.9
    reads:
    - _KEY ee5232c85d
    - _SPARE 6c774c9391
base: bec39b89d8fcdcbc56ffcfc0560d07a2027d4bf2
