kind: reaffirmation
target: d-checksummed-cache
title: How can the cache be trusted?
note: The index is still one checksummed value.
citations:
- type: codebase
  ref: agent_journal/store/catalog.py:load
  to: agent_journal/store/record_store.py:RecordStore._cached_index
  change: 'moved and changed: now agent_journal/store/record_store.py:RecordStore._cached_index, with its signature and annotations and body changed: - def load(cache: Cache, name: str, blobs: Collection[str], keys_of: KeysOf) -> d…; + def _cached_index(self, name: str, keys_of: Callable[[ParsedYaml], Iterable[str… (4 lines); and 7 more edits'
  pin: {path: agent_journal/store/record_store.py, symbol: RecordStore._cached_index, blob: 7457b98b8f5656343704e84afd777ca174c15fd9, line: '255', fingerprint: 'v2:da1b0f.176d131fd8.28f399759b.6368b7c725.0.ee5027fb79d27cc0.9', reads: [_ALL 0bc4b86cb1, _SPARE 6c774c9391], dirty: true}
- type: codebase
  ref: agent_journal/store/cache.py:Cache._rows
  pin: {path: agent_journal/store/cache.py, symbol: Cache._rows, blob: 19ce64e7cd5fc8b3850f092c00553c20e2f9d900, fingerprint: 'v2:da1b0f.4f9c77be9d.127990eb4c.7d98895033.0.585eea09b36f688a.9', reads: [_BATCH 11ce98c187]}
- type: codebase
  ref: agent_journal/store/search_index.py:SearchIndex.__init__
  to: agent_journal/search/index.py:SearchIndex.__init__
  pin: {path: agent_journal/search/index.py, symbol: SearchIndex.__init__, blob: 16b3a74722ef622431cb48994623f105fdeb048a, fingerprint: 'v2:da1b0f.f87a654f54.f287484093.7b38800859.0.3b24a0041e27d024.9', reads: [_KEY ee5232c85d, _SPARE 6c774c9391]}
replaces: [reaffirm-d-checksummed-cache-dvm886]
author: agent
time: '2027-01-03T02:28:36.157Z'
id: reaffirm-d-checksummed-cache-8cbrkn
base: f3c5ca4714de0bef1433e94fd327cd2777faa356
schema: 3
