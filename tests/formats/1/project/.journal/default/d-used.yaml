schema: 1
id: d-used
kind: decision
time: '2026-12-25T05:12:06.680Z'
author: human
question: Is this permanent?
chosen: 'yes'
tier: permanent
base: 508d1d93996b34eb3c1f37cfe13b39e05a3dfa6d
