"""Finds receipts, newest first."""

import re
from contextlib import suppress
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Exists, OuterRef, Q
from django.http import QueryDict

from decisions import access
from inbox.audit import words
from inbox.audit.forms import Period
from inbox.forms import StorableText
from org.access import Permission, may
from org.models import Person
from policy.models import ActionVersion
from receipts import terms
from receipts.models import Receipt

PAGE_SIZE = 50
MOST_NAMESAKES = 5
FILTERS = ("q", "person", "action", "kind", "first", "last")


class Paged(forms.Form):
    before = forms.IntegerField(required=False, min_value=1, max_value=2**62, widget=forms.HiddenInput)

    def __init__(self, person: Person, query: QueryDict) -> None:
        super().__init__(query)
        self.receipts = access.receipts(person)
        self._reader = person

    def earlier(self) -> Q:
        """A page starts where the last one ended, whatever has been sealed since."""
        if not (last := self.receipts.filter(seq=self.cleaned_data["before"]).only("seq", "sealed_at").first()):
            return Q()
        return Q(sealed_at__lte=last.sealed_at) & ~Q(sealed_at=last.sealed_at, seq__gte=last.seq)

    def having(self, alternatives: list[list[str]], when: Q) -> Q:
        allowed = Q()
        if not may(self._reader, Permission.SEE_EVERY_DECISION):  # or those left out would cut the page short
            allowed = Q(Exists(self.receipts.filter(seq=OuterRef("seq"))))
        found = (terms.newest_with(self._reader.tenant_id, each, when, PAGE_SIZE + 1, allowed) for each in alternatives)
        return Q(seq__in=[seq for places in found for seq in places])

    def page(self, wanted: Q) -> tuple[list[Receipt], int | None]:
        """The receipts, and where the next page starts."""
        found = list(self.receipts.filter(wanted).order_by("-sealed_at", "-seq")[: PAGE_SIZE + 1])
        return found[:PAGE_SIZE], found[PAGE_SIZE - 1].seq if len(found) > PAGE_SIZE else None


class Search(Paged, Period):
    q = StorableText(
        label="Order, target, case or id",
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": "order 1042, or #17"}),
    )
    person = StorableText(label="Person", required=False, max_length=254)
    # Free text, because a link may name an action that was never registered.
    action = StorableText(label="Action", required=False, max_length=255, widget=forms.Select)
    kind = StorableText(required=False, max_length=64, widget=forms.HiddenInput)

    field_order = ["q", "person", "action"]

    def __init__(self, person: Person, query: QueryDict) -> None:
        super().__init__(person, query)
        names = ActionVersion.objects.filter(tenant=person.tenant_id).values_list("name", flat=True).distinct()
        self.fields["action"].widget.choices = [("", "Any"), *((name, name) for name in sorted(names))]
        self.fields["person"].widget.attrs["placeholder"] = "Name or email"

    @property
    def is_filtering(self) -> bool:
        return any(self.data.get(name) for name in FILTERS)

    def clean_person(self) -> list[str]:
        """Someone's words: their email, and their id if they are a member."""
        if not (given := self.cleaned_data["person"]):
            return []
        named = Q(email__iexact=given) if "@" in given else Q(name__icontains=given)
        members = Person.objects.filter(named, tenant=self._reader.tenant_id).values_list("id", "email")
        if len(found := list(members[: MOST_NAMESAKES + 1])) > MOST_NAMESAKES:
            raise forms.ValidationError("Several people have that name. Give more of it, or an email.")
        return list({f"person:{each}" for each in (given, *(each for member in found for each in member))})

    def found(self) -> tuple[list[Receipt], int | None]:
        given: dict[str, Any] = self.cleaned_data
        when, parts = self.period & self.earlier(), words.parts_of(given["q"])
        wanted = self._exactly(given["q"]) & when if given["q"] else Q(pk=None)
        needed = [*parts, *(f"{name}:{given[name]}" for name in ("action", "kind") if given[name])]
        if needed or given["person"]:
            wanted |= self.having([[*needed, each] for each in given["person"]] or [needed], when)
        return self.page(wanted if needed or given["person"] or given["q"] else when)

    def _exactly(self, text: str) -> Q:
        if number := re.fullmatch("#([0-9]{1,18})", text):
            return Q(seq=int(number[1]))
        with suppress(ValueError):
            key = UUID(text)
            return Q(id=key) | Q(ref=key)
        return Q(pk=None)
