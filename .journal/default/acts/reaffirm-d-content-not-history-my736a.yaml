kind: reaffirmation
target: d-content-not-history
title: What does a verdict on code rest on?
note: A shortcut went; the comparison that follows gives the same verdict.
citations:
- type: codebase
  ref: agent_journal/checks/codebase.py:_against_pin
  to: agent_journal/citations/drift.py:against_pin
  change: '- if now and now.fingerprint == pin.fingerprint and not (pin.reads or pin.around)… (2 lines)'
  pin: {path: agent_journal/citations/drift.py, symbol: against_pin, blob: 4045bee506c9e3e27ac8ff3cef6315d3830fbdd2, line: '53', fingerprint: 'v2:da1b0f.b64756dfdb.d4a8e47b17.2f67aacc24.0.79ccf59db2aef038.9', reads: [_UNCHANGED fe38687efd, BY_SYNTAX f12d130a9f, AS_PINNED dab03661c6], around: none, core: b0cdb0396d54.d4b.4f5.aa9}
- type: codebase
  ref: agent_journal/code/fingerprint.py:changes
  pin: {path: agent_journal/code/fingerprint.py, symbol: changes, blob: d64856523dff6822796ded11c22de6528412ed37, line: '164', fingerprint: 'v2:da1b0f.4477418acf.892adf648f.70fbcc7146.0.50a4268c35fc11e6.9', around: none, core: f2af14ad6ca8.d35.4f5.aa9}
- type: codebase
  ref: agent_journal/checks/moves.py:_Search._stood_beside
  to: agent_journal/citations/moves/following.py:_SymbolSearch._stood_beside
  pin: {path: agent_journal/citations/moves/following.py, symbol: _SymbolSearch._stood_beside, blob: 7c475527a9e83f4c74c7adab77a079bcf63fb764, line: '380', fingerprint: 'v2:da1b0f.8491bd1d19.b0f78178b4.f029ca0a22.0.aa835d701602eae0.9', around: none, core: ceb1c28a8e7f.0c4.4f5.aa9}
replaces: [reaffirm-d-content-not-history-44q337]
author: human
time: '2027-01-04T06:13:51.751Z'
id: reaffirm-d-content-not-history-my736a
base: 19b90cdf866b1c2b5bc4584aaff67c978b8e1898
schema: 3
