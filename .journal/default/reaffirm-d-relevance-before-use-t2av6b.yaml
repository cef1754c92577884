# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-d-relevance-before-use-t2av6b
kind: reaffirmation
time: '2026-12-25T15:03:48.657Z'
author: human
target: d-relevance-before-use
note: Relevance only breaks ties after the tier and the strength
replaces:
- reaffirm-d-relevance-before-use-e3m8bg
citations:
- type: codebase
  ref: agent_journal/model/ranking.py:order
  pin:
    path: agent_journal/model/ranking.py
    symbol: order
    blob: 392da29b80ada8d157b6fb4e1dab14305d1841d4
    fingerprint: v2:da1b0f.a937f31f2b.99ddc5b5dc.a6bc74e204.0.5a0ccf0f9861ab54.9
    reads:
    - MATCHES 8e18f9668f
    - COLUMNS 74ad49fc1b
    - PARTIAL f848a7f1e7
base: 32b8a5e2af7ff7e4625ec0a2bc3f9540578d22b0
