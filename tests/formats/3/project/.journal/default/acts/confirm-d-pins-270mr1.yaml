kind: confirmation
target: d-pins
title: What do pins cover?
note: It held
author: human
time: '2027-01-03T03:03:02.572Z'
id: confirm-d-pins-270mr1
base: 10d1fa636348efce5c71b47defff11fe6db375b7
schema: 3
