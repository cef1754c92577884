"""The ways in that go around the command line: the git hook, the agent hook and `watch`."""
