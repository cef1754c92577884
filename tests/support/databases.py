"""SQLite files that cannot be used as they should."""


def read_only(database):
    """SQLite will not write a file whose header asks for a newer writer. No mode stops root."""
    return bytes(database[:18]) + b"\3" + bytes(database[19:])
