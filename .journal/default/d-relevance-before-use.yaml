schema: 1
id: d-relevance-before-use
kind: decision
time: '2026-12-25T05:12:07.717Z'
author: agent
question: How are search hits ordered?
chosen: By the field that matched, then by strength
rationale: A popular entry must never hide the one that was asked for by name.
rejected:
- One blended score, in which enough use outweighs any match
influences:
- type: codebase
  role: decisive
  ref: agent_journal/model/ranking.py:order
  pin:
    path: agent_journal/model/ranking.py
    symbol: order
    blob: c34d29e74d514a0f8b48f3b1037bb172a1e148fe
    fingerprint: v1:da1b0f.4b1da28bb2.5dfe39b51d.57b816c3b2.0.a0b8309269d97be6.9
base: b7b4e9b97b2bd67de6f713435c584a930a831b0f
