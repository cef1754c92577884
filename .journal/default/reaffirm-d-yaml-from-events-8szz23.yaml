schema: 1
id: reaffirm-d-yaml-from-events-8szz23
kind: reaffirmation
time: '2026-12-25T10:34:26.848Z'
author: agent
target: d-yaml-from-events
note: The code moved or its names changed; it does what it did.
citations:
- type: codebase
  ref: agent_journal/store/yaml_reader.py:_build
  pin:
    path: agent_journal/store/yaml_reader.py
    symbol: _build
    blob: ae5cc6aebaa0efe9928a1d44e3818da998270ecf
    fingerprint: v1:da1b0f.bedeb47139.ecc43268d6.0ee7888038.0.e2f694bce1be1067.9
base: 63088da2931834f02db81803c79768d89fc1e15d
