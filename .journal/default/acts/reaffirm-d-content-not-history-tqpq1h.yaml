kind: reaffirmation
target: d-content-not-history
title: What does a verdict on code rest on?
note: Only names moved.
citations:
- type: codebase
  ref: agent_journal/checks/codebase.py:_against_pin
  to: agent_journal/citations/drift.py:against_pin
  change: renewed := covered → old_pins; Verdict(Reason.UNCHANGED, "unchanged since it was pinned", facts=BY_SYNTAX) → Verdict(Reason.UNCHANGED, AS_PINNED, facts=BY_SYNTAX)
  pin: {path: agent_journal/citations/drift.py, symbol: against_pin, blob: a3ec01d82c814de556e0939e538620347ef316a5, line: '41', fingerprint: 'v2:da1b0f.b64756dfdb.d4a8e47b17.982da3b848.0.0097ed03a267e267.9', reads: [_UNCHANGED fe38687efd, BY_SYNTAX f12d130a9f, AS_PINNED dab03661c6], around: none, core: ac784645bb13.d89.4f5.aa9}
- type: codebase
  ref: agent_journal/code/fingerprint.py:changes
  pin: {path: agent_journal/code/fingerprint.py, symbol: changes, blob: d64856523dff6822796ded11c22de6528412ed37, line: '164', fingerprint: 'v2:da1b0f.4477418acf.892adf648f.70fbcc7146.0.50a4268c35fc11e6.9', around: none, core: f2af14ad6ca8.d35.4f5.aa9}
- type: codebase
  ref: agent_journal/checks/moves.py:_Search._stood_beside
  to: agent_journal/citations/moves/symbols.py:SymbolSearch._stood_beside
  pin: {path: agent_journal/citations/moves/symbols.py, symbol: SymbolSearch._stood_beside, blob: 57bfea657915b405d82153c51f0103cd59ac4abb, line: '244', fingerprint: 'v2:da1b0f.8491bd1d19.b0f78178b4.f029ca0a22.0.aa835d701602eae0.9', around: none, core: ceb1c28a8e7f.0c4.4f5.aa9}
replaces: [reaffirm-d-content-not-history-xc9enf]
author: agent
time: '2027-01-03T04:51:01.692Z'
id: reaffirm-d-content-not-history-tqpq1h
base: dfe7801724d58d36bf868336c709522ac7997c39
schema: 3
