LIMIT = 256
names: list[str] = ["a", "b"]


@overload
def parse(x: int) -> int: ...
def parse(x):
    """Read it."""
    if x:
        log("parsing it", f"{x:>4}")
        x = (x + 1) * 2
    return x[1,]


class Queue:
    def __init__(self):
        self.size = 0

    def push(self, item: str, twice=False):
        def check(n):
            local = n & 1 ^ 2
            return local

        return check(item), r'\"'


class Stack:
    def push(self, item):
        return item + 0x10


def gone():
    return 1
