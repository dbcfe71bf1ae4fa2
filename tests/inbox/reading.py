"""Reads a response as a person would: its words, its links and its forms."""

from html.parser import HTMLParser

NASTY = '<img src=x onerror="alert(1)"> \u202egnp'


class Page(HTMLParser):
    def __init__(self, response, status=200):
        super().__init__()
        assert response.status_code == status, response.content[-2000:]
        self.response, self.html, self.elements, self._words = response, response.content.decode(), [], []
        self.feed(self.html)
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        if tag not in ("a", "mark", "strong", "time", "code"):
            self._words.append(" ")

    def handle_data(self, data):
        self._words.append(data)

    def all(self, tag, attribute):
        return [attrs[attribute] for name, attrs in self.elements if name == tag and attribute in attrs]

    @property
    def buttons(self):
        return [attrs["value"] for _, attrs in self.elements if attrs.get("name") in ("response", "resolution")]

    @property
    def links(self):
        return self.all("a", "href")

    def values(self, name):
        return [attrs.get("value") for _, attrs in self.elements if attrs.get("name") == name]

    @property
    def digest(self):
        return self.values("digest")[0]

    @property
    def poll(self):
        return next((url for url in self.all("div", "hx-get") if "/watch?" in url), None)


def read(desk, who, path, status=200):
    path = path if isinstance(path, str) else f"/decisions/{path.id}"
    return Page(desk.browser(who).get(path, follow=True), status)


def press(desk, who, decision, response, status=200, **fields):
    """Posts the digest that `decision` had when it was loaded."""
    form = {"response": response, "digest": decision.digest, **fields}
    return Page(desk.browser(who).post(f"/decisions/{decision.id}", form, follow=True), status)


def submit(desk, who, path, status=200, **fields):
    """Posts a form that names the tenant."""
    return Page(desk.browser(who).post(path, {"tenant": desk.tenant.id, **fields}, follow=True), status)


def assert_inert(page):
    """`NASTY` is on the page, as text and nothing more."""
    assert '<img src=x onerror="alert(1)">' in page.text
    assert "img" not in [tag for tag, _ in page.elements]
    assert "\u202e" not in page.html
