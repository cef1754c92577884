schema: 1
id: b-restored
kind: blocker
time: '2026-12-25T05:12:06.648Z'
author: human
blocked: The release
waitingOn: A load test
owner: operations
base: 508d1d93996b34eb3c1f37cfe13b39e05a3dfa6d
