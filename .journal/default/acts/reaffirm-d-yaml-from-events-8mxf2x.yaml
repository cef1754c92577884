kind: reaffirmation
target: d-yaml-from-events
title: How are records parsed?
note: Only parameters and types changed.
citations:
- type: codebase
  ref: agent_journal/store/yaml_reader.py:_build
  change: Iterable[Any] → Iterable[events.Event]; Any → Tree (2 times); Any → list[Tree] | dict[str, Tree] (2 times); - kind = type(event); - if kind is events.ScalarEvent:; and 11 more edits
  pin: {path: agent_journal/store/yaml_reader.py, symbol: _build, blob: e76e49a8d8546ed0e0f218256612b7b02168550a, fingerprint: 'v2:da1b0f.bedeb47139.aa4ec9e702.c21dd4ca20.0.82e54fa67caee461.9', reads: [_NO_ALIASES 8a9c570df3]}
replaces: [reaffirm-d-yaml-from-events-8szz23]
author: agent
time: '2027-01-03T02:02:30.398Z'
id: reaffirm-d-yaml-from-events-8mxf2x
base: 25f47a412ad1d809276e9f3795ed826f917a2dc9
schema: 3
