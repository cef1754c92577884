schema: 1
id: d-git-names-pygit2-objects
kind: decision
time: '2026-12-25T05:12:07.717Z'
author: agent
question: Which of git and pygit2 does what?
chosen: git resolves names, lists trees and reads the index; pygit2 opens only the object database
rationale: libgit2 cannot open reftables or partial clones, refuses sparse and split indexes, and reads the wrong index under commit -a. Its import also costs more than the few calls to git.
rejected:
- pygit2 for everything
- A git process for each blob
influences:
- type: codebase
  role: decisive
  ref: agent_journal/git/objects.py:Objects._odb
  pin:
    path: agent_journal/git/objects.py
    symbol: Objects._odb
    blob: 1fc032d1bd2c4948fbb7088dddf841ee7df284b5
    fingerprint: v1:da1b0f.9e65a8fefb.6fb3ac2eb5.e590f3ffd9.0.efdad67374abddb1.9
- type: codebase
  role: supporting
  ref: agent_journal/git/trees.py:changes
  pin:
    path: agent_journal/git/trees.py
    symbol: changes
    blob: 2b47d70017a97affd8e43b5de0b63d051e5cc74d
    fingerprint: v1:da1b0f.7c06d03dab.ab38d29f8a.017899cbd4.0.906d22d00daed8fb.9
base: b7b4e9b97b2bd67de6f713435c584a930a831b0f
