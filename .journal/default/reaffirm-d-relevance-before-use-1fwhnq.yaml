# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 3
id: reaffirm-d-relevance-before-use-1fwhnq
kind: reaffirmation
time: '2027-01-03T01:55:28.433Z'
author: agent
target: d-relevance-before-use
note: A match by meaning is ordered by relevance, as a partial one is. Use still only breaks ties.
replaces:
- reaffirm-d-relevance-before-use-cb03r9
citations:
- type: codebase
  ref: agent_journal/model/ranking.py:order
  to: agent_journal/search/ranking.py:order
  pin:
    path: agent_journal/search/ranking.py
    symbol: order
    blob: 0f83a6276bfa970c9d8443389bbd82eae4b64a16
    fingerprint: v2:da1b0f.a937f31f2b.99ddc5b5dc.a6bc74e204.0.5a0ccf0f9861ab54.9
    reads:
    - MATCHES 556f5f48aa
    - COLUMNS 74ad49fc1b
    - INEXACT 91ef2e9626
    - PARTIAL f848a7f1e7
    - MEANING 029e1def93
base: f711759edfd45b2f371ca71e7411af8312440810
