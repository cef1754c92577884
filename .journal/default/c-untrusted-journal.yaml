schema: 1
id: c-untrusted-journal
kind: constraint
time: '2026-12-25T05:12:07.717Z'
author: agent
statement: Nothing in a journal is run, fetched or followed out of the repository, and its text stays text.
origin: Records arrive in strangers' pull requests.
influences:
- type: codebase
  role: decisive
  ref: agent_journal/git/snapshot.py:Snapshot._walk
  pin:
    path: agent_journal/git/snapshot.py
    symbol: Snapshot._walk
    blob: 85a0cbaee86554f3304d37a2417ecc37ff870688
    fingerprint: v1:da1b0f.28e9a30cd8.9ed32050af.201e9fbb6a.0.340e6b60ccb5e2a8.9
- type: codebase
  role: supporting
  ref: agent_journal/render/terminal.py:safe
  pin:
    path: agent_journal/render/terminal.py
    symbol: safe
    blob: b21696a5293642822a1a2c39ab97050577be6ebd
    fingerprint: v1:da1b0f.bf89bb455d.eedf12c730.fa9cc3c2d2.0.96410efafbf31dd2.9
- type: codebase
  role: supporting
  ref: agent_journal/checks/toolchain.py:_on_path
  pin:
    path: agent_journal/checks/toolchain.py
    symbol: _on_path
    blob: ec3b8784c26d3128a68be9c15f12fdd10095b48f
    fingerprint: v1:da1b0f.3cad53fb10.6c8064a14d.e375b4d5dd.0.8fdedb75c5999655.9
base: b7b4e9b97b2bd67de6f713435c584a930a831b0f
