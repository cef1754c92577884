kind: reaffirmation
target: d-state-from-the-set
title: How is the state of an entry decided?
note: The same test, moved to a function that merges use too. No clock decides.
citations:
- type: codebase
  ref: agent_journal/model/lifecycle.py:Lifecycle.acts
  change: 'moved to _latest: replaced = { fold(old) for act in acts for old in act.data.get("replaces", ())… (6 lines); for act in acts if act. → for act in _latest(acts) if act.; and 1 more edit'
  pin: {path: agent_journal/model/lifecycle.py, symbol: Lifecycle.acts, blob: b5bd76aa97027756f4a7b60160f1b56e08c2e06b, fingerprint: 'v2:da1b0f.81ed3f6e1d.69f41c18ba.bb2401991f.0.2515fb0ee24d8a3e.9'}
author: agent
time: '2027-01-03T02:18:23.447Z'
id: reaffirm-d-state-from-set-7b26p1
base: 2b863cbffbe46d6d4de120b7dc2dad46966aefff
schema: 3
