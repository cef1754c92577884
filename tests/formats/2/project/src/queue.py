SLOTS = 256


class RetryQueue:
    """Holds what has to be sent again."""

    def push(self, item):
        if len(self.items) >= SLOTS:
            self.items.pop(0)
        self.items.append(item)

    def drain(self, send):
        while self.items:
            send(self.items.pop())


def backoff(attempt):
    return min(2**attempt, 60) + jitter()
