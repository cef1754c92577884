# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: f-svelte
kind: finding
time: '2026-12-25T15:58:44.852Z'
author: agent
claim: A symbol in svelte
influences:
- type: codebase
  role: decisive
  ref: languages/Queue.svelte:size
  pin:
    path: languages/Queue.svelte
    symbol: size
    blob: fb878e445b51cf74497e78e625d321630c1ca71e
    fingerprint: v2:93c6cc.292f67767e.0.0.4db04b00be.6ffc8882beb4f946.1
base: c46977d2288220f9e9133bc745e118385e092bb0
