schema: 1
id: p-archived
kind: progress
time: '2026-12-25T05:12:06.664Z'
author: human
note: Half done
base: 508d1d93996b34eb3c1f37cfe13b39e05a3dfa6d
