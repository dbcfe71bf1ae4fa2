"""A signed-in person proves again who they are: with their second factor if they have one, else any way they can."""

from allauth.account import views as allauth
from allauth.account.forms import ReauthenticateForm as PasswordForm
from allauth.account.internal.flows.reauthenticate_by_code import ConfirmReauthenticationCodeProcess
from allauth.account.models import EmailAddress
from allauth.core import ratelimit
from allauth.mfa.base.forms import ReauthenticateForm as CodeForm
from allauth.mfa.webauthn.internal.auth import begin_authentication
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from inbox.accounts import detours, factors, freshness, mail, passkey_forms
from inbox.accounts.sign_in import TOO_MANY_CODES
from inbox.accounts.views.guards import login_of, needs_mail
from inbox.viewer import signed_in


@require_http_methods(["GET", "HEAD", "POST"])
@signed_in
def confirm(request: HttpRequest) -> HttpResponse:
    held = factors.of(request)
    return _by_second_factor(request, held) if held else _by_first_factor(request)


def _by_second_factor(request: HttpRequest, held: factors.Factors) -> HttpResponse:
    posted = request.POST if request.method == "POST" else None
    by_passkey = "credential" in request.POST
    code_form = CodeForm(None if by_passkey else posted, user=request.user)
    form = passkey_forms.Confirm(posted, user=request.user) if by_passkey else code_form
    if form.is_valid():
        form.save()
        return redirect(detours.onward(request))
    options = begin_authentication(request.user) if held.passkeys else None
    context = {"form": code_form, "passkey_options": options, "passkey_refused": by_passkey}
    return render(request, "mfa/confirm.html", context | {"next": detours.onward(request)})


def _by_first_factor(request: HttpRequest) -> HttpResponse:
    form = PasswordForm(request.POST if request.method == "POST" else None, user=request.user)
    form.fields["password"].help_text = form.fields["password"].widget.attrs["placeholder"] = ""
    if form.is_valid():
        freshness.record(request, "password")
        return redirect(detours.onward(request))
    context = {
        "form": form if login_of(request).has_usable_password() else None,
        "offers_code": mail.is_set_up(),
        "provider_name": settings.SAYSO_OIDC and settings.SAYSO_OIDC.name,
        "next": detours.onward(request),
    }
    return render(request, "account/confirm.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@needs_mail
@signed_in
def send_code(request: HttpRequest) -> HttpResponse:
    """allauth sends a GET here when a code has run out."""
    login, next_url = login_of(request), detours.onward(request)
    if request.method != "POST" or factors.of(request):
        return freshness.send_to_confirm(request, next_url)
    if not ratelimit.consume(request, action="request_login_code", key=login.email):
        messages.error(request, TOO_MANY_CODES)
        return freshness.send_to_confirm(request, next_url)
    # allauth takes a code only from an address that it holds as verified. A login's address is never anything else.
    EmailAddress.objects.update_or_create(user=login, email=login.email, defaults={"verified": True})
    try:
        ConfirmReauthenticationCodeProcess.initiate(request=request, user=login, email=login.email)
    except mail.NotSent as error:
        messages.error(request, str(error))
        return freshness.send_to_confirm(request, next_url)
    return detours.send_to(request, "account_confirm_reauthentication_code", next_url)


@require_http_methods(["GET", "HEAD", "POST"])
@needs_mail
@signed_in
def enter_code(request: HttpRequest) -> HttpResponse:
    if factors.of(request):
        return freshness.send_to_confirm(request, detours.onward(request))
    return allauth.confirm_reauthentication_code(request)
