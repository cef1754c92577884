kind: reaffirmation
target: c-untrusted-journal
title: Nothing in a journal is run, fetched or followed out of the repository, and its text stays text.
note: Only a helper was renamed.
citations:
- type: codebase
  ref: agent_journal/git/snapshot.py:Snapshot._walk
  change: _nameable → _is_valid_name (2 times)
  pin: {path: agent_journal/git/snapshot.py, symbol: Snapshot._walk, blob: 142e419e9e4d712b24b977178ae63968903b8f57, line: '100', fingerprint: 'v2:da1b0f.28e9a30cd8.9ed32050af.6fb55fdaa7.0.5c18d6da95087449.9', reads: [_LONGEST_PATH fe44c510bd, _MAX_LINKS 371efb062a], dirty: true}
- type: codebase
  ref: agent_journal/render/terminal.py:safe
  to: agent_journal/output/terminal.py:safe
  pin: {path: agent_journal/output/terminal.py, symbol: safe, blob: d536dbc8ecd8c0a2237bb3116d5d01020fbe7460, fingerprint: 'v2:da1b0f.bf89bb455d.eedf12c730.fa9cc3c2d2.0.96410efafbf31dd2.9', reads: [_UNSAFE ef67233fcb]}
- type: codebase
  ref: agent_journal/checks/toolchain.py:_on_path
  to: agent_journal/citations/toolchain.py:_on_path
  pin: {path: agent_journal/citations/toolchain.py, symbol: _on_path, blob: 3359112cab6899f32dac781078e04d3904c3cf98, fingerprint: 'v1:da1b0f.3cad53fb10.6c8064a14d.e375b4d5dd.0.8fdedb75c5999655.9'}
replaces: [reaffirm-c-untrusted-journal-0n8z90]
author: agent
time: '2027-01-03T02:28:36.441Z'
id: reaffirm-c-untrusted-journal-yzmcja
base: f3c5ca4714de0bef1433e94fd327cd2777faa356
schema: 3
