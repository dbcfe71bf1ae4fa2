"""Adding and removing second factors. These pages belong to the login, so they open while its tenant is closed."""

from allauth.mfa.adapter import get_adapter
from allauth.mfa.base.internal.flows import delete_and_cleanup
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.forms import ActivateTOTPForm
from allauth.mfa.totp.internal.auth import TOTP, clear_totp_secret
from allauth.mfa.webauthn.internal.auth import WebAuthn, begin_registration
from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from inbox.accounts import detours, factors, freshness, passkey_forms
from inbox.accounts.views.guards import just_confirmed, one_at_a_time
from inbox.viewer import all_memberships, chosen_membership, memberships, signed_in, viewer_of

SECURITY = "settings_security"
MOST_PASSKEYS = 20


@require_safe
@signed_in
def required(request: HttpRequest) -> HttpResponse:
    """Where a tenant that asks for a second factor sends a session that has used none."""
    person, next_url = chosen_membership(request), detours.onward(request)
    if person is None or viewer_of(request):
        return redirect(next_url)
    if factors.of(request):
        return freshness.send_to_confirm(request, next_url)
    context = {"tenant": person.tenant, "elsewhere": memberships(request), "next": next_url}
    return render(request, "mfa/required.html", context | {"offers_passkey": factors.passkeys_work(request)})


@require_http_methods(["GET", "HEAD", "POST"])
@signed_in
@just_confirmed
@one_at_a_time
def add_app(request: HttpRequest) -> HttpResponse:
    if factors.of(request).app:
        return redirect(detours.onward(request, SECURITY))
    form = ActivateTOTPForm(request.POST if request.method == "POST" else None, user=request.user)
    if form.is_valid():
        TOTP.activate(request.user, form.secret)
        clear_totp_secret(request)
        return _added(request, "Your authenticator app is set up.")
    address = get_adapter().build_totp_url(request.user, form.secret)
    context = {"form": form, "qr_code": get_adapter().build_totp_svg(address)}
    return render(request, "mfa/add_app.html", context | {"next": detours.onward(request, SECURITY)})


@require_http_methods(["GET", "HEAD", "POST"])
@signed_in
@just_confirmed
@one_at_a_time
def add_passkey(request: HttpRequest) -> HttpResponse:
    if len(factors.of(request).passkeys) >= MOST_PASSKEYS:
        messages.error(request, f"You can have up to {MOST_PASSKEYS} passkeys. Remove one first.")
        return redirect(SECURITY)
    form = passkey_forms.Add(request.POST if request.method == "POST" else None, user=request.user)
    if form.is_valid():
        WebAuthn.add(request.user, form.cleaned_data["name"], form.cleaned_data["credential"])
        return _added(request, "Your passkey is added.")
    context = {
        "form": form,
        "passkey_options": begin_registration(request.user, passwordless=True),
        "offers_passkey": factors.passkeys_work(request),
        "next": detours.onward(request, SECURITY),
    }
    return render(request, "mfa/add_passkey.html", context)


def _added(request: HttpRequest, news: str) -> HttpResponse:
    """Setting a factor up has just used it. The first one comes with recovery codes."""
    freshness.record(request, freshness.SECOND_FACTOR)
    messages.success(request, news)
    if factors.of(request).recovery:
        return redirect(detours.onward(request, SECURITY))
    RecoveryCodes.activate(request.user)
    return detours.send_to(request, "recovery_codes", detours.onward(request, SECURITY))


@require_http_methods(["GET", "HEAD", "POST"])
@signed_in
@just_confirmed
@one_at_a_time
def recovery_codes(request: HttpRequest) -> HttpResponse:
    held = factors.of(request)
    if not held:
        messages.info(request, "Recovery codes come with your first passkey or authenticator app.")
        return redirect(SECURITY)
    if request.method == "POST":
        Authenticator.objects.filter(user=request.user, type=factors.Type.RECOVERY_CODES).delete()
        RecoveryCodes.activate(request.user)
        messages.success(request, "These codes are new. The old ones no longer work.")
        return redirect(request.get_full_path())
    try:
        codes = held.recovery.wrap().get_unused_codes() if held.recovery else []
    except forms.ValidationError:  # the key that sealed them is gone
        codes = []
    return render(request, "mfa/recovery_codes.html", {"codes": codes, "next": detours.onward(request, SECURITY)})


@require_http_methods(["GET", "HEAD", "POST"])
@signed_in
@just_confirmed
@one_at_a_time
def remove(request: HttpRequest, factor_id: int) -> HttpResponse:
    held = factors.of(request)
    factor = next((each for each in (*held.passkeys, held.app) if each and each.pk == factor_id), None)
    if factor is None:
        raise Http404
    if request.method == "POST":
        delete_and_cleanup(request, factor)
        messages.success(request, "It is removed.")
        return redirect(SECURITY)
    is_required = any(person.tenant.require_mfa for person in all_memberships(request))
    context = {"factor": factor, "is_last": held.is_single, "is_required": is_required}
    return render(request, "mfa/remove.html", context)
