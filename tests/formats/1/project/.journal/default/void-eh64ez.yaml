schema: 1
id: void-eh64ez
kind: void
time: '2026-12-25T05:12:06.715Z'
author: human
reason: 'a write was refused: the record is larger than 1 MiB'
base: 508d1d93996b34eb3c1f37cfe13b39e05a3dfa6d
