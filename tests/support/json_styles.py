"""Ways in which people lay out a JSON file."""

import json

STYLES = {
    "two spaces": lambda data: json.dumps(data, indent=2) + "\n",
    "four, no final newline": lambda data: json.dumps(data, indent=4, ensure_ascii=False),
    "tabs and CRLF": lambda data: (json.dumps(data, indent="\t") + "\n").replace("\n", "\r\n"),
    "byte order mark": lambda data: "\ufeff" + json.dumps(data, indent=3),
    "one line": json.dumps,
    "compact": lambda data: json.dumps(data, separators=(",", ":")),
}
