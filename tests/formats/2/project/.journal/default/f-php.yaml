# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-php
kind: finding
time: '2026-12-25T15:58:42.500Z'
author: agent
claim: A symbol in php
influences:
- type: codebase
  role: decisive
  ref: languages/queue.php:parse
  pin:
    path: languages/queue.php
    symbol: parse
    blob: 972470f230be9250eedab6d275d65f151a0f104b
    fingerprint: v1:67975a.02b41b0cf3.0.d4a11d4183.0.8f23aafa2a0c72b6.9
base: c46977d2288220f9e9133bc745e118385e092bb0
