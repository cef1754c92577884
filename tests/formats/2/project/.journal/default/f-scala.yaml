# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: f-scala
kind: finding
time: '2026-12-25T15:58:44.437Z'
author: agent
claim: A symbol in scala
influences:
- type: codebase
  role: decisive
  ref: languages/Queue.scala:parse
  pin:
    path: languages/Queue.scala
    symbol: parse
    blob: 2146ca6fd852df53b6574fd3792f7e3314a789f9
    fingerprint: v2:153ee9.58acc9f499.0.27dfb41d17.0.aa259958daab6605.9
base: c46977d2288220f9e9133bc745e118385e092bb0
