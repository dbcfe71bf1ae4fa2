"""What a reader gets from /insights and its links."""

import csv
import io
import re


def table(browser, name, query=""):
    text = browser.get(f"/insights/{name}.csv?{query}").content.decode("utf-8-sig")
    _, *rows = csv.reader(io.StringIO(text))
    return {label: [float(each) if each else None for each in rest] for label, *rest in rows}


def listed(browser, url):
    return set(re.findall(r'href="/decisions/([0-9a-f-]{36})"', browser.get(url).text))


def ids(*decisions):
    return {str(each.id) for each in decisions}
