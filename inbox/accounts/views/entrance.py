"""Signing in by password, passkey or emailed code. allauth then asks for the second factor, if there is one."""

from typing import Any

from allauth.account import views as allauth
from allauth.mfa.base.views import AuthenticateView
from allauth.mfa.webauthn.views import LoginWebAuthnView
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse

from inbox.accounts import detours, factors, mail, passkey_forms


class SignIn(allauth.LoginView):
    def get_context_data(self, **given: Any) -> dict[str, Any]:
        ways = {
            "offers_passkey": factors.passkeys_work(self.request),
            "offers_code": mail.is_set_up(),
            "provider_name": settings.SAYSO_OIDC and settings.SAYSO_OIDC.name,
        }
        return super().get_context_data(**given) | ways


class SignInByPasskey(LoginWebAuthnView):
    form_class = passkey_forms.SignIn

    def form_invalid(self, form: Any) -> HttpResponse:
        messages.error(self.request, "That passkey was not accepted. Try again, or sign in another way.")
        return detours.send_to(self.request, settings.LOGIN_URL, detours.onward(self.request))


class RequestCode(allauth.RequestLoginCodeView):
    def form_valid(self, form: Any) -> HttpResponse:
        try:
            # Every address gets a mail, so that neither the time taken nor a failure tells who has a login.
            if form._user is None:
                mail.send("account/email/no_login", form.cleaned_data["email"], {})
            return super().form_valid(form)
        except mail.NotSent as error:
            form.add_error(None, str(error))
            return self.render_to_response(self.get_context_data(form=form), status=503)


class SecondStep(AuthenticateView):
    webauthn_form_class = passkey_forms.SecondStep

    def get_context_data(self, **given: Any) -> dict[str, Any]:
        context = super().get_context_data(**given)
        options = context["js_data"]["request_options"]
        return context | {
            "passkey_options": options if options["publicKey"].get("allowCredentials") else None,
            "passkey_refused": self.webauthn_form.is_bound,
            "next": self.stage.login.redirect_url or "/",
        }
