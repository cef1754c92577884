# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-d-git-names-pygit2-objects-0qyc57
kind: reaffirmation
time: '2026-12-25T14:45:19.652Z'
author: human
target: d-git-names-pygit2-objects
note: git still lists the changes; a failure in a partial clone now says what to fetch.
citations:
- type: codebase
  ref: agent_journal/git/trees.py:changes
  pin:
    path: agent_journal/git/trees.py
    symbol: changes
    blob: 292f087a1f880bff9b15e3778289166c02a723ce
    fingerprint: v2:da1b0f.7c06d03dab.ab38d29f8a.849dd2a04b.0.5589715f3f881cc1.9
    reads:
    - _RAW 498d7a1c8c
    - _UNMERGED 556a95a556
base: 29a7f31abc4b287fb2eef7af1c17448b55a22466
