# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-d-relevance-before-use-cb03r9
kind: reaffirmation
time: '2027-01-02T19:31:46.899Z'
author: agent
target: d-relevance-before-use
note: The code lies in its feature's folder now.
replaces:
- reaffirm-d-relevance-before-use-t2av6b
citations:
- type: codebase
  ref: agent_journal/model/ranking.py:order
  to: agent_journal/search/ranking.py:order
  pin:
    path: agent_journal/search/ranking.py
    symbol: order
    blob: 67d9001cc3a6fef776cbd1e11b42aab739e56433
    fingerprint: v2:da1b0f.a937f31f2b.99ddc5b5dc.a6bc74e204.0.5a0ccf0f9861ab54.9
    reads:
    - MATCHES 8e18f9668f
    - COLUMNS 74ad49fc1b
    - PARTIAL f848a7f1e7
base: 6c4a67b9f4863fd988b4c0eccc3ec3100f0cf697
