"""Fills in the admin's forms as a browser with no JavaScript would."""

import html
import re
from html.parser import HTMLParser

from django.test import Client
from django.utils.html import strip_tags

from policy.tenant_file.current import current_file

TAGS = {"id": "tags", "actions": ["order.tag"], "outcome": "AUTONOMOUS", "reason": "Tags are routine."}


class Form:
    def __init__(self, client, action):
        self.client, self.action, self.values, self.buttons = client, action, {}, {}

    def submit(self, **changes):
        """Returns the page that it ends on."""
        pressed = self.buttons.get(self.pressed) or {}
        return Page(self.client, self.client.post(self.action, self.values | pressed | changes, follow=True))


class Page(HTMLParser):
    def __init__(self, client, response):
        super().__init__()
        self.client, self.status, self.html = client, response.status_code, response.content.decode()
        self.path = response.wsgi_request.path
        self._address = response.wsgi_request.get_full_path()
        self.text = _words(self.html)
        self._forms, self._open, self._select = [], None, None
        self.feed(self.html)

    def form(self, button):
        """The form that has a button whose words start like this."""
        [(form, words)] = [(form, words) for form in self._forms for words in form.buttons if words.startswith(button)]
        form.pressed = words
        return form

    def press(self, button, **changes):
        return self.form(button).submit(**changes)

    def offers(self, button):
        return any(words.startswith(button) for form in self._forms for words in form.buttons)

    def error(self, field):
        found = re.search(rf'id="id_{field}_error">(.*?)</ul>', self.html, re.DOTALL)
        return _words(found[1]) if found else ""

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self._forms.append(Form(self.client, given.get("action") or self._address))
        elif tag in ("textarea", "button"):
            self._open = (given, [])
        elif tag == "select":
            self._select = given
        elif tag == "option" and "disabled" not in self._select:
            if "selected" in given or self._select["name"] not in self._forms[-1].values:
                self._forms[-1].values[self._select["name"]] = [given["value"]]
        elif tag == "input" and "disabled" not in given:
            values = self._forms[-1].values.setdefault(given["name"], [])
            if given.get("type") != "checkbox":
                values.append(given.get("value", ""))
            elif "checked" in given:
                values.append(given.get("value", "on"))

    def handle_data(self, data):
        if self._open:
            self._open[1].append(data)

    def handle_endtag(self, tag):
        if tag in ("textarea", "button"):
            (given, parts), form, self._open = self._open, self._forms[-1], None
            if tag == "textarea":
                form.values[given["name"]] = ["".join(parts).removeprefix("\n").replace("\n", "\r\n")]
            else:
                pressed = {given["name"]: given.get("value", "")} if "name" in given else {}
                form.buttons[_words("".join(parts))] = pressed


def _words(markup):
    return " ".join(html.unescape(strip_tags(markup)).split())


class Admin:
    def __init__(self, person):
        self.client = Client()
        self.client.force_login(person.login)

    def open(self, path):
        return Page(self.client, self.client.get(path, follow=True))

    def save(self, path, **values):
        return self.open(path).press("Save", **values)

    def add_rule(self, **values):
        return self.save("/admin/draft/rules/new", **TAGS | values)

    def replay(self, **values):
        return self.open("/admin/draft/replay").press("Replay", **values)

    def activate(self, reason="Routine work."):
        return self.replay().press("Activate", reason=reason)


def set_up(desk):
    return current_file(desk.tenant).outline()
