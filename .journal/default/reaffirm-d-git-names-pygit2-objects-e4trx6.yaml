# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-d-git-names-pygit2-objects-e4trx6
kind: reaffirmation
time: '2027-01-02T19:31:46.899Z'
author: agent
target: d-git-names-pygit2-objects
note: The code lies in its feature's folder now.
replaces:
- reaffirm-d-git-names-pygit2-objects-0qyc57
citations:
- type: codebase
  ref: agent_journal/git/trees.py:changes
  to: agent_journal/git/snapshot.py:changes_between
  pin:
    path: agent_journal/git/snapshot.py
    symbol: changes_between
    blob: 617a31f39a8d5efe3be668e7f4f570de117be384
    fingerprint: v2:da1b0f.7c06d03dab.ab38d29f8a.849dd2a04b.0.5589715f3f881cc1.9
    reads:
    - _RAW 498d7a1c8c
    - _UNMERGED 556a95a556
base: 6c4a67b9f4863fd988b4c0eccc3ec3100f0cf697
