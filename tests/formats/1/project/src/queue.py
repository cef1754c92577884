SLOTS = 512


class RetryQueue:
    """Holds what has to be sent again."""

    def push(self, item):
        if (len(self.items) >= SLOTS):  # full
            self.items.pop(0)
        self.items.append(item)

    def flush(self, send):
        while self.items:
            send(self.items.pop())


def backoff(attempt: int):
    return min(2**attempt, 90) + jitter()
