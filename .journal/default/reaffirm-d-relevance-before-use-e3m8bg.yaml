# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-d-relevance-before-use-e3m8bg
kind: reaffirmation
time: '2026-12-25T12:33:23.661Z'
author: agent
target: d-relevance-before-use
note: The tier still comes before strength; partial is a new last tier
citations:
- type: codebase
  ref: agent_journal/model/ranking.py:order
  pin:
    path: agent_journal/model/ranking.py
    symbol: order
    blob: 4aa905d2d900cab41c0b7735ab5db7674c305ef6
    fingerprint: v2:da1b0f.67576cd0c7.5dfe39b51d.b133db152b.0.4f777b2478f4d9e4.7
    reads:
    - MATCHES 8e18f9668f
    - COLUMNS 74ad49fc1b
    - PARTIAL f848a7f1e7
base: bec39b89d8fcdcbc56ffcfc0560d07a2027d4bf2
