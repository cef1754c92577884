# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-c-untrusted-journal-0n8z90
kind: reaffirmation
time: '2027-01-02T19:31:46.899Z'
author: agent
target: c-untrusted-journal
note: The code lies in its feature's folder now.
replaces:
- reaffirm-c-untrusted-journal-gn86s1
citations:
- type: codebase
  ref: agent_journal/git/snapshot.py:Snapshot._walk
  pin:
    path: agent_journal/git/snapshot.py
    symbol: Snapshot._walk
    blob: 617a31f39a8d5efe3be668e7f4f570de117be384
    fingerprint: v2:da1b0f.28e9a30cd8.9ed32050af.1f552b59dc.0.771cb537c29423a9.9
    reads:
    - _LONGEST_PATH fe44c510bd
    - _MAX_LINKS 371efb062a
- type: codebase
  ref: agent_journal/render/terminal.py:safe
  to: agent_journal/output/terminal.py:safe
  pin:
    path: agent_journal/output/terminal.py
    symbol: safe
    blob: d536dbc8ecd8c0a2237bb3116d5d01020fbe7460
    fingerprint: v2:da1b0f.bf89bb455d.eedf12c730.fa9cc3c2d2.0.96410efafbf31dd2.9
    reads:
    - _UNSAFE ef67233fcb
- type: codebase
  ref: agent_journal/checks/toolchain.py:_on_path
  to: agent_journal/citations/toolchain.py:_on_path
  pin:
    path: agent_journal/citations/toolchain.py
    symbol: _on_path
    blob: 3359112cab6899f32dac781078e04d3904c3cf98
    fingerprint: v1:da1b0f.3cad53fb10.6c8064a14d.e375b4d5dd.0.8fdedb75c5999655.9
base: 6c4a67b9f4863fd988b4c0eccc3ec3100f0cf697
