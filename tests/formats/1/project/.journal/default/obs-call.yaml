schema: 1
id: obs-call
kind: tool_call
time: '2026-12-25T05:12:06.312Z'
author: human
tool: bench
input: --slots 256
base: 508d1d93996b34eb3c1f37cfe13b39e05a3dfa6d
