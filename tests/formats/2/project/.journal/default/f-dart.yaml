# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: f-dart
kind: finding
time: '2026-12-25T15:58:37.862Z'
author: agent
claim: A symbol in dart
influences:
- type: codebase
  role: decisive
  ref: languages/queue.dart:parse
  pin:
    path: languages/queue.dart
    symbol: parse
    blob: 06856d283b0d75d30fd7618264ee24205d95d525
    fingerprint: v2:263cf6.cea1fae5d8.0.635e3ab107.0.a68cfcbe41a43e83.9
base: c46977d2288220f9e9133bc745e118385e092bb0
