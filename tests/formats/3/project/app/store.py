def note(url):
    print(url, end="")
    return url
