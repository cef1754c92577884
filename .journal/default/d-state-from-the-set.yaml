schema: 1
id: d-state-from-the-set
kind: decision
time: '2026-12-25T05:12:07.717Z'
author: agent
question: How is the state of an entry decided?
chosen: 'From the set of files: an act names the acts that it overrules'
rationale: Branches then merge without conflict and to the same state, in any order.
rejected:
- The latest timestamp wins, which lets a wrong clock or a rebase change the answer
- A status field in the entry, which conflicts in merges
reversibility: one-way
influences:
- type: codebase
  role: decisive
  ref: agent_journal/model/lifecycle.py:Lifecycle.acts
  pin:
    path: agent_journal/model/lifecycle.py
    symbol: Lifecycle.acts
    blob: c54e10327828ad71caf0525889af32a8ce1f31cd
    fingerprint: v1:da1b0f.81ed3f6e1d.69f41c18ba.67163af4d4.0.dd28313f097910e8.9
base: b7b4e9b97b2bd67de6f713435c584a930a831b0f
