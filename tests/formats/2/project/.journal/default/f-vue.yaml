# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: f-vue
kind: finding
time: '2026-12-25T15:58:46.933Z'
author: agent
claim: A symbol in vue
influences:
- type: codebase
  role: decisive
  ref: languages/Queue.vue:default.methods.push
  pin:
    path: languages/Queue.vue
    symbol: default.methods.push
    blob: 7e3953fb206954ea4a8fd07bfd4e0d27795b0100
    fingerprint: v2:93c6cc.886c950e0e.0.8ef253c318.0.46e0cdb7762a07c5.4
base: c46977d2288220f9e9133bc745e118385e092bb0
