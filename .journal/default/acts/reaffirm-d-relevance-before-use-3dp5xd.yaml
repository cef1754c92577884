kind: reaffirmation
target: d-relevance-before-use
title: How are search hits ordered?
note: It moved to the hits that it orders, and the tiers are the same
citations:
- type: codebase
  ref: agent_journal/model/ranking.py:order
  to: agent_journal/search/hits.py:order
  change: 'moved and changed: now agent_journal/search/hits.py:order, with its value changed: COLUMNS, *INEXACT → _INEXACT; - COLUMNS = ("id", "title", "summary", "properties"); - INEXACT = (PARTIAL, MEANING); - PARTIAL = "partial"; - MEANING = "meaning"'
  pin: {path: agent_journal/search/hits.py, symbol: order, blob: 37e8242e3b981e6bbbeb26ad82e6162e6eaa49fe, line: '285', fingerprint: 'v2:da1b0f.a937f31f2b.99ddc5b5dc.a6bc74e204.0.5a0ccf0f9861ab54.9', reads: [MATCHES a736c2bb3e, _INEXACT 338b64ab5e, _PARTIAL f848a7f1e7, _MEANING 029e1def93], around: none, core: b7282934f7b5.4f5.4f5.bfd}
replaces: [reaffirm-d-relevance-before-use-1fwhnq]
author: agent
time: '2027-01-03T04:50:36.699Z'
id: reaffirm-d-relevance-before-use-3dp5xd
base: a70aab0b23e7d2b1cb3def8969ba87070f0cdba7
schema: 3
