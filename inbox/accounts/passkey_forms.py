"""allauth's passkey forms, with a credential that is refused if it nests too deep or holds too long a number."""

import json
from collections.abc import Callable
from typing import Any

from allauth.mfa.webauthn import forms as allauth
from django import forms

from inbox.forms import StorableText
from policy import ijson


class _Decoder(json.JSONDecoder):
    def decode(self, text: str, *_: Any) -> Any:
        try:
            return ijson.loads(text)
        except ijson.UnfitJSON as error:
            raise json.JSONDecodeError(str(error), text, 0) from None  # the only error that the field expects


class _Credential(forms.Form):
    credential = forms.JSONField(decoder=_Decoder, widget=forms.HiddenInput)
    __init__: Callable[..., None]  # allauth's, which takes `user`


class Add(_Credential, allauth.AddWebAuthnForm):
    name = StorableText(label="Name", help_text="So that you can tell it from others.", required=False, max_length=60)


class SignIn(_Credential, allauth.LoginWebAuthnForm):
    pass


class SecondStep(_Credential, allauth.AuthenticateWebAuthnForm):
    pass


class Confirm(_Credential, allauth.ReauthenticateWebAuthnForm):
    pass
