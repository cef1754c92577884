# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: reaffirm-c-order-bphv37
kind: reaffirmation
time: '2026-12-25T15:58:48.197Z'
author: agent
target: c-order
note: drain empties the queue anyway
citations:
- type: rule
  ref: no text .pop() in src
  violations:
  - path: src/queue.py
    text: send(self.items.pop())
    blob: db44823d6a71f841fb740ac58cc72d4e8ee82b3c
base: 11a06c816aebcaacd2171b338f98047a10f06193
