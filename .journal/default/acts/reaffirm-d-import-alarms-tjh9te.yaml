kind: reaffirmation
target: d-import-alarms-sparingly
title: Which code that went before an import raises an alarm?
note: Only a field was renamed.
citations:
- type: codebase
  ref: agent_journal/operations/importing/salience.py:against_an_alarm
  to: agent_journal/adopt/citing.py:_Finder._reason_for_no_alarm
  change: task.deciding → is_central
  pin: {path: agent_journal/adopt/citing.py, symbol: _Finder._reason_for_no_alarm, blob: a6f6a82cbe12fbbd548a1da45829b9952c4fe2cb, line: '322', fingerprint: 'v2:da1b0f.94b14f639e.059b186521.e604b1552d.0.b557c59a4de429e7.9', reads: [_ASKED_FOR 647afc1b59]}
replaces: [reaffirm-d-import-alarms-7gm00m]
author: agent
time: '2027-01-03T02:23:51.170Z'
id: reaffirm-d-import-alarms-tjh9te
base: 702f0b50112df3b6b501f6c7f988925af9d9d6dd
schema: 3
