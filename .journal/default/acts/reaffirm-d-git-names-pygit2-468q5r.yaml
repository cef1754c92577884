kind: reaffirmation
target: d-git-names-pygit2-objects
title: Which of git and pygit2 does what?
note: The raw diff is parsed by a shared function. git still lists, and pygit2 still reads.
citations:
- type: codebase
  ref: agent_journal/git/objects.py:Objects._odb
  to: agent_journal/git/objects.py:_Pygit2.__init__
  change: none; it is only pinned again
  pin: {path: agent_journal/git/objects.py, symbol: _Pygit2.__init__, blob: f21fcb936c942d095d024d3adb769ee0ebe90d13, line: '150', fingerprint: 'v2:da1b0f.283cd9cd96.41e975c4d6.d6efb249d5.0.b56d3b5538f9e4de.9', around: none, core: cbb4757c746e.918.4f5.bb7}
- type: codebase
  ref: agent_journal/git/trees.py:changes
  to: agent_journal/git/snapshot.py:changes_between
  change: 'fields → listed; "--").split("\0") → "--"); - found: Changes = {} for header, path in zip(fields[::2], fields[1::2], strict=F… (6 lines); and 1 more edit'
  pin: {path: agent_journal/git/snapshot.py, symbol: changes_between, blob: 59fca0d4f541583d60b7d548c239cb9c086b2891, line: '309', fingerprint: 'v2:da1b0f.7c06d03dab.0f18abdca5.5982db093c.0.a20a2d981e9131cd.9', reads: [_RAW d8c614149c, DIFF_OPTIONS fabdb05e78], around: none, core: 22fb3583f03a.2b4.4f5.bb7}
replaces: [reaffirm-d-git-names-pygit2-objects-q25x74]
author: human
time: '2027-01-04T06:20:46.615Z'
id: reaffirm-d-git-names-pygit2-468q5r
base: 438e4e9a039f434b271e730cbfeff9ef1732886d
schema: 3
