# yaml-language-server: $schema=../.journal-schema/config.schema.json
schema: 3

# ignore_changes: []  # Kinds of change that do not count as drift: any of signature, annotations, body, value.

# anchors: false  # Check every anchor, as `decay --anchors` does.

# allowed_secrets: []  # Text that only looks like a secret, or the digest that `validate` prints.

# review:
#   idle_days: 180  # Days without use before `review` proposes an entry.
#   max_uses: 2  # An entry that was used more often is never proposed as idle.
#   keep_days: 180  # Days for which `keep` declines a proposal.
