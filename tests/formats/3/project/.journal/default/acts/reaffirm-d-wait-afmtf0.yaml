kind: reaffirmation
target: d-wait
title: How long?
note: It still only notes
citations:
- type: codebase
  ref: app/store.py:note
  change: + return url
  pin: {path: app/store.py, symbol: note, blob: 18e6a1222933560c17416a2b18da13d336aa7585, line: '1', fingerprint: 'v2:da1b0f.ca075145bf.0.ab5ac51411.0.29b0271b567755cc.7', around: none, core: 62d661873156.4f5.4f5.654, dirty: true}
author: human
time: '2027-01-03T03:03:02.498Z'
id: reaffirm-d-wait-afmtf0
base: 10d1fa636348efce5c71b47defff11fe6db375b7
schema: 3
