kind: reaffirmation
target: d-yaml-from-events
title: How are records parsed?
note: The code moved, unchanged.
citations:
- type: codebase
  ref: agent_journal/store/yaml_reader.py:_build
  to: agent_journal/store/yaml_text.py:_build
  change: moved to agent_journal/store/yaml_text.py:_build, unchanged
  pin: {path: agent_journal/store/yaml_text.py, symbol: _build, blob: aaf613b943481e12c9f1049d68e5f0aac9902047, line: '142', fingerprint: 'v2:da1b0f.bedeb47139.aa4ec9e702.c21dd4ca20.0.82e54fa67caee461.9', reads: [_NO_ALIASES 8a9c570df3], around: none, core: 403677a2fb77.b11.4f5.3a0}
replaces: [reaffirm-d-yaml-from-events-8mxf2x]
author: agent
time: '2027-01-03T04:50:08.614Z'
id: reaffirm-d-yaml-from-events-zh7gsv
base: 252533a6b4b40558c76540fbc67da8668d7e653d
schema: 3
