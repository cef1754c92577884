schema: 1
id: c-page
kind: constraint
time: '2026-12-25T05:12:06.631Z'
author: human
statement: The queue fits in a page
origin: The device
scope: firmware
expiry: '2099-01-01'
influences:
- type: journal
  role: decisive
  ref: a-wrong
base: 508d1d93996b34eb3c1f37cfe13b39e05a3dfa6d
