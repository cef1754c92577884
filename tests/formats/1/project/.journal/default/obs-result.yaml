schema: 1
id: obs-result
kind: tool_result
time: '2026-12-25T05:12:06.330Z'
author: human
tool: bench
summary: 3.10 ms
base: 508d1d93996b34eb3c1f37cfe13b39e05a3dfa6d
