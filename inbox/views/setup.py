"""The page behind the first owner's link."""

from typing import Any

from allauth.account.utils import perform_login
from django import forms
from django.contrib import messages
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.text import capfirst
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from inbox import choices
from inbox.accounts import freshness
from inbox.accounts.sign_in import PASSWORD_HELP
from org import first_owner
from org.models import Login, Tenant
from policy.tenant_file.name_checks import control_in


def _new_password(label: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, help_text=help_text, strip=False, widget=widget)


def _name(label: str, autocomplete: str) -> forms.CharField:
    def check(name: str) -> None:
        if problem := control_in(name):
            raise forms.ValidationError(f"{capfirst(problem)}.")

    widget = forms.TextInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, max_length=200, validators=[check], widget=widget)


class SetupForm(forms.Form):
    organisation = _name("Organisation name", "organization")
    slug = forms.RegexField(
        r"\A[a-z0-9]+(-[a-z0-9]+)*\Z",
        max_length=63,
        strip=True,
        help_text="For commands, such as acme.",
        error_messages={"invalid": "Use lower-case letters and digits, with hyphens between words."},
        widget=forms.TextInput({"autocapitalize": "none", "spellcheck": "false"}),
    )
    timezone = forms.ChoiceField(label="Time zone", choices=choices.time_zones, initial="UTC")
    currency = forms.ChoiceField(choices=choices.currencies, initial="USD")
    name = _name("Your name", "name")
    email = forms.EmailField(max_length=254, widget=forms.EmailInput({"autocomplete": "username"}))
    password = _new_password("Password", PASSWORD_HELP)
    password_again = _new_password("Password again")

    def clean_password(self) -> str:
        password = self.cleaned_data["password"]
        validate_password(password, Login(email=self.cleaned_data.get("email", "")))
        return password

    def clean_password_again(self) -> str:
        again = self.cleaned_data["password_again"]
        if again != self.cleaned_data.get("password", again):
            raise forms.ValidationError("You must type the same password each time.")
        return again


@require_http_methods(["GET", "HEAD", "POST"])
@sensitive_post_parameters()
def setup(request: HttpRequest, key: str) -> HttpResponse:
    if not first_owner.accepts(key):
        return _dead_link(request)
    form = SetupForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "setup.html", {"form": form})
    entered = form.cleaned_data
    try:
        owner = first_owner.create(
            _tenant(entered), name=entered["name"], email=entered["email"], password=entered["password"]
        )
    except first_owner.AlreadySetUp:
        return _dead_link(request)
    messages.success(request, f"{owner.tenant.name} is set up, and you are its owner.")
    response = perform_login(request, owner.login)
    freshness.record(request, "password")  # they have just chosen it
    return response


def _tenant(entered: dict[str, Any]) -> Tenant:
    return Tenant(
        name=entered["organisation"],
        slug=entered["slug"],
        timezone=entered["timezone"],
        currency=entered["currency"],
    )


def _dead_link(request: HttpRequest) -> HttpResponse:
    return render(request, "setup_dead_link.html", status=410)
