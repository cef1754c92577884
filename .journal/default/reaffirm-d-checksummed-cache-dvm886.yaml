# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-d-checksummed-cache-dvm886
kind: reaffirmation
time: '2027-01-02T19:31:46.899Z'
author: agent
target: d-checksummed-cache
note: The code lies in its feature's folder now.
replaces:
- reaffirm-d-checksummed-cache-7bbj2z
citations:
- type: codebase
  ref: agent_journal/store/cache.py:Cache._rows
  pin:
    path: agent_journal/store/cache.py
    symbol: Cache._rows
    blob: 19ce64e7cd5fc8b3850f092c00553c20e2f9d900
    fingerprint: v2:da1b0f.4f9c77be9d.127990eb4c.7d98895033.0.585eea09b36f688a.9
    reads:
    - _BATCH 11ce98c187
- type: codebase
  ref: agent_journal/store/catalog.py:load
  to: agent_journal/store/record_store.py:load
  pin:
    path: agent_journal/store/record_store.py
    symbol: load
    blob: 1d5cf1dfcf72182460bfabad6c5c5fa8cbfb22ac
    fingerprint: v2:da1b0f.86df0d80a5.b2a10e6671.4ea0fe83a3.0.59ef5373c4f55fff.9
    reads:
    - _ALL 0bc4b86cb1
    - _SPARE 6c774c9391
- type: codebase
  ref: agent_journal/store/search_index.py:SearchIndex.__init__
  to: agent_journal/search/index.py:SearchIndex.__init__
  pin:
    path: agent_journal/search/index.py
    symbol: SearchIndex.__init__
    blob: 16b3a74722ef622431cb48994623f105fdeb048a
    fingerprint: v2:da1b0f.f87a654f54.f287484093.7b38800859.0.3b24a0041e27d024.9
    reads:
    - _KEY ee5232c85d
    - _SPARE 6c774c9391
base: 6c4a67b9f4863fd988b4c0eccc3ec3100f0cf697
