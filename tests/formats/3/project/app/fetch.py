import sys

from app import store

TRIES = 3

if sys.platform == "linux":

    def lock():
        return 1


def key(a):
    h = sha256(a)
    return h.hexdigest() * TRIES


def get(url):
    if not url:
        return None
    limit = 5
    store.note(url)
    return fetch(url, timeout=limit)
