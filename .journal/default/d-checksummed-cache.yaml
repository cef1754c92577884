schema: 1
id: d-checksummed-cache
kind: decision
time: '2026-12-25T05:12:07.717Z'
author: agent
question: How can the cache be trusted?
chosen: Every value has a checksum, and an index is one value, whole or absent
rationale: SQLite does not notice a flipped bit or a lost row, and a lost index row would hide a record. This way damage costs only time.
rejected:
- Index tables and FTS5 tables on disk, which fail silently
- An integrity check on each run, whose cost grows with the journal
influences:
- type: codebase
  role: decisive
  ref: agent_journal/store/cache.py:Cache._rows
  pin:
    path: agent_journal/store/cache.py
    symbol: Cache._rows
    blob: cfc70c09acff242667d7fc5323f1aeb503c94f4e
    fingerprint: v1:da1b0f.4f9c77be9d.127990eb4c.7d98895033.0.585eea09b36f688a.9
- type: codebase
  role: supporting
  ref: agent_journal/store/catalog.py:load
  pin:
    path: agent_journal/store/catalog.py
    symbol: load
    blob: 46308bc0dd86d2d38fa4dd394331a171e657ad7b
    fingerprint: v1:da1b0f.86df0d80a5.b2a10e6671.4ea0fe83a3.0.59ef5373c4f55fff.9
- type: codebase
  role: supporting
  ref: agent_journal/store/search_index.py:SearchIndex.__init__
  pin:
    path: agent_journal/store/search_index.py
    symbol: SearchIndex.__init__
    blob: d4baa238788f706b9a5046b925250e1a71f79b1e
    fingerprint: v1:da1b0f.5514c1e9e7.fc619cdcb1.e0e1f53058.0.39789dbf056ba214.9
base: b7b4e9b97b2bd67de6f713435c584a930a831b0f
