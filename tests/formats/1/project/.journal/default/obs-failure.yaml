schema: 1
id: obs-failure
kind: tool_failure
time: '2026-12-25T05:12:06.348Z'
author: human
tool: bench
error: out of memory
base: 508d1d93996b34eb3c1f37cfe13b39e05a3dfa6d
