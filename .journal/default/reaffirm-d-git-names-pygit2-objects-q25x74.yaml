# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 3
id: reaffirm-d-git-names-pygit2-objects-q25x74
kind: reaffirmation
time: '2027-01-03T01:41:11.464Z'
author: agent
target: d-git-names-pygit2-objects
note: pygit2 still opens only the object database, now in a class of its own; git cat-file stands in for it where ids are SHA-256. The diff of the index also cancels diff.orderFile.
replaces:
- reaffirm-d-git-names-pygit2-objects-e4trx6
citations:
- type: codebase
  ref: agent_journal/git/objects.py:Objects._odb
  to: agent_journal/git/objects.py:_Pygit2.__init__
  pin:
    path: agent_journal/git/objects.py
    symbol: _Pygit2.__init__
    blob: 82437f957030b457f3ed45583c876d1cb9f25edd
    fingerprint: v2:da1b0f.283cd9cd96.41e975c4d6.d6efb249d5.0.b56d3b5538f9e4de.9
- type: codebase
  ref: agent_journal/git/trees.py:changes
  to: agent_journal/git/snapshot.py:changes_between
  pin:
    path: agent_journal/git/snapshot.py
    symbol: changes_between
    blob: d81aa80df08ffa3f92997046342e07678a1c7b49
    fingerprint: v2:da1b0f.7c06d03dab.ab38d29f8a.1b2e1150cc.0.5a491a1acfa2b779.9
    reads:
    - _RAW d8c614149c
    - _UNMERGED 556a95a556
    - DIFF_OPTIONS fabdb05e78
base: 2a1e849e76e006d5ab58cc9ae59313746e3421bc
