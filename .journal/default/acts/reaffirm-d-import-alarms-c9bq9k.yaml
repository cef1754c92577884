kind: reaffirmation
target: d-import-alarms-sparingly
title: Which code that went before an import raises an alarm?
note: Only an attribute was renamed
citations:
- type: codebase
  ref: agent_journal/operations/importing/salience.py:against_an_alarm
  to: agent_journal/adopt/citing.py:_Finder._reason_for_no_alarm
  change: _snapshot → snapshot (2 times)
  pin: {path: agent_journal/adopt/citing.py, symbol: _Finder._reason_for_no_alarm, blob: 4c2e2d2dec897958dcb19ee4c9b8276973b4eafe, line: '369', fingerprint: 'v2:da1b0f.94b14f639e.059b186521.f273308e97.0.52ae576bc5eae097.9', reads: [_ASKED_FOR 647afc1b59], around: none, core: 802520416b27.1bc.4f5.272}
replaces: [reaffirm-d-import-alarms-tjh9te]
author: agent
time: '2027-01-03T04:47:39.663Z'
id: reaffirm-d-import-alarms-c9bq9k
base: d1afe859e23a911505b650b0dcad7126b0bed9a4
schema: 3
