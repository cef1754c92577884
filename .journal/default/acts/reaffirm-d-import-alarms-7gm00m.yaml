kind: reaffirmation
target: d-import-alarms-sparingly
title: Which code that went before an import raises an alarm?
note: 'The same choice, in fewer cases: stated, or in the decision and new with the record.'
citations:
- type: codebase
  ref: agent_journal/operations/importing/salience.py:against_an_alarm
  to: agent_journal/adopt/citing.py:_Finder._reason_for_no_alarm
  change: against_an_alarm is not defined in agent_journal/adopt/citing.py
  pin: {path: agent_journal/adopt/citing.py, symbol: _Finder._reason_for_no_alarm, blob: 8238bc60cddf07d357ee4404e3117f7c8f58b784, fingerprint: 'v2:da1b0f.94b14f639e.059b186521.3844603993.0.d804a4f5beddf2b0.9', reads: [_ASKED_FOR 647afc1b59]}
replaces: [reaffirm-d-import-alarms-sparingly-ngfk0j]
author: agent
time: '2027-01-03T02:06:01.487Z'
id: reaffirm-d-import-alarms-7gm00m
base: 22f564a8985ae23bd33c9c7836e224efe9628bb5
schema: 3
