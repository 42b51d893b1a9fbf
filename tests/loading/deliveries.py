"""Ways in which partners deliver, for the tests of what becomes of each."""

import gzip

WRONG, RIGHT = "id,name\n1,a\n2,wrong\n", "id,name\n1,a\n2,right\n"


def packed(text, mtime=0):
    return gzip.compress(text.encode(), mtime=mtime)


def add_lines(site, name, text):
    with open(site.inbox / name, "a") as file:
        file.write(text)


def history(site, file):
    return {each["event"]: each["detail"] for each in site.program("lineage", file, "--json").json["history"]}
