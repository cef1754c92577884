schema: 1
id: d-old
kind: decision
time: '2026-12-25T05:12:06.366Z'
author: human
question: How is the queue bounded?
chosen: It is not
base: 508d1d93996b34eb3c1f37cfe13b39e05a3dfa6d
