"""Reads a response as a person would: its words, its links and its forms."""

from html.parser import HTMLParser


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

    @property
    def digest(self):
        return next(attrs["value"] for _, attrs in self.elements if attrs.get("name") == "digest")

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
