"""Django's settings. Importing them starts no service and writes no file."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.http.request import split_domain_port

from config import logs, oidc

env = environ.Env()
PACKAGE = Path(__file__).resolve().parent


def _shipped(folder: str) -> Path:
    """A wheel carries these folders inside the package, and a checkout beside it."""
    packaged = PACKAGE / f"_{folder}"
    return packaged if packaged.is_dir() else PACKAGE.parent / folder


SAYSO_URL = env.str("SAYSO_URL", default="http://127.0.0.1:8000").rstrip("/")
SAYSO_PRIVATE_HOSTS = env.str("SAYSO_PRIVATE_HOSTS", default="").replace(",", " ").split()
SAYSO_SHARE_COUNTS = env.bool("SAYSO_SHARE_COUNTS", default=False)
SAYSO_MAIL_URL = env.str("SAYSO_MAIL_URL", default="")
SAYSO_MAIL_FROM = env.str("SAYSO_MAIL_FROM", default="")
SAYSO_CHECKPOINT_FOLDER = env.str("SAYSO_CHECKPOINT_FOLDER", default="")
SAYSO_METRICS_TOKEN = os.environ.get("SAYSO_METRICS_TOKEN", "")
SAYSO_API_RATE = env.int("SAYSO_API_RATE", default=12_000)
SAYSO_DEMO = env.bool("SAYSO_DEMO", default=False)

# The `sayso` command fills these in from SAYSO_HOME. Django refuses to use an empty SECRET_KEY.
SECRET_KEY = os.environ.get("SAYSO_SESSION_KEY", "")
SAYSO_SECRET_KEYS = os.environ.get("SAYSO_SECRET_KEYS", "").replace(",", " ").split()
SAYSO_SIGNING_KEY = os.environ.get("SAYSO_SIGNING_KEY", "")

_public = urlsplit(SAYSO_URL)
ALLOWED_HOSTS = [split_domain_port(_public.netloc)[0], "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
if _public.scheme == "https":
    # Sayso speaks plain HTTP, so an https address means that a proxy stands in front.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
# The proxy redirects to https, since agents may reach Sayso directly on loopback. Whether HSTS covers subdomains,
# or is preloaded, is for the domain's owner to say.
SILENCED_SYSTEM_CHECKS = ["security.W008", "security.W005", "security.W021"]

EMAIL_BACKEND = "connectors.smtp.backend.Backend"
DEFAULT_FROM_EMAIL = SAYSO_MAIL_FROM or f"sayso@{_public.hostname}"

DATABASES = {"default": env.db("DATABASE_URL", default="postgres:///sayso")}
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
# Only `org.compiled` prepares statements. The ORM's own cursors never do.
DATABASES["default"]["OPTIONS"].setdefault("prepare_threshold", 2)

REDIS_URL = env.str("REDIS_URL", default="")
# A command that runs while `serve` is stopped has no worker to wake.
CELERY_BROKER_URL = REDIS_URL or "memory://"
# A Redis that hangs may cost a request seconds, and no more.
_redis_timeouts = {"socket_connect_timeout": 1, "socket_timeout": 2}
CELERY_BROKER_TRANSPORT_OPTIONS = _redis_timeouts
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "KEY_PREFIX": "sayso",
        "VERSION": 2,  # raised when what it holds changes form
        "OPTIONS": _redis_timeouts | {"serializer": "config.caching.Serializer"},
    }
}

LOGGING = logs.CONFIG

ROOT_URLCONF = "config.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_TZ = True
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "inbox",
    "decisions",
    "policy",
    "connectors",
    "receipts",
    "org",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "pgtrigger",
]

MIDDLEWARE = [
    "config.middleware.health_first",
    "django.middleware.security.SecurityMiddleware",
    "decisions.api.middleware.straight_to_the_api",
    "config.middleware.bounded_body",
    "django.middleware.gzip.GZipMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "inbox.middleware.browser_rules",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

TEMPLATES: list[dict[str, Any]] = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_shipped("templates")],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "inbox.navigation.header_context",
                "inbox.accounts.preferences.page_context",
            ],
        },
    }
]

# /connect hands these out.
SAYSO_SDK, SAYSO_EXAMPLES = _shipped("sdk"), _shipped("examples")

# The API's list asks the search index, which is in a package that it may not import.
LIST_FOR_A_PERSON = "inbox.insights.listing.newest"

STATIC_URL = "/static/"
STATICFILES_DIRS = [_shipped("static")]
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "org.Login"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
PASSWORD_RESET_TIMEOUT = 72 * 3600  # the life of an invitation
LOGIN_URL = LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

ACCOUNT_ADAPTER = "inbox.accounts.sign_in.Adapter"
ACCOUNT_FORMS = {
    "login": "inbox.accounts.sign_in.SignInForm",
    "change_password": "inbox.accounts.sign_in.ChangePasswordForm",
    "reset_password_from_key": "inbox.accounts.sign_in.SetPasswordForm",
    "request_login_code": "inbox.accounts.sign_in.RequestCodeForm",
}
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]  # sign-up is closed, but sign-in reads this too
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"  # the operator vouches for each address
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_PASSWORD_RESET_TOKEN_GENERATOR = "inbox.accounts.link_keys.LinkKeys"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_LOGIN_BY_CODE_ENABLED = True  # its pages exist only while a mail server is set
ACCOUNT_LOGIN_BY_CODE_TIMEOUT = 600
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False  # allauth's mail would offer sign-up
ACCOUNT_RATE_LIMITS = {"request_login_code": "30/h/ip,5/15m/key", "invite": "500/d/key"}
ALLAUTH_TRUSTED_PROXY_COUNT = env.int("SAYSO_PROXY_COUNT", default=0)

MFA_ADAPTER = "inbox.accounts.factors.Adapter"
MFA_SUPPORTED_TYPES = ["totp", "webauthn", "recovery_codes"]
MFA_PASSKEY_LOGIN_ENABLED = True
MFA_WEBAUTHN_USER_VERIFICATION = "required"  # a key left in a laptop proves nobody
MFA_ALLOW_UNVERIFIED_EMAIL = True  # nobody can sign up, so nobody can squat on an address
MFA_TOTP_ISSUER = "Sayso"
MFA_TOTP_TOLERANCE = 1

SAYSO_OIDC = None if SAYSO_DEMO else oidc.provider_from(os.environ)
SOCIALACCOUNT_ADAPTER = "inbox.accounts.oidc.Adapter"

REST_FRAMEWORK = {"DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema"}
SPECTACULAR_SETTINGS = {"TITLE": "Sayso", "VERSION": "1", "OAS_VERSION": "3.1.0", "SERVE_INCLUDE_SCHEMA": False}

if SAYSO_DEMO:
    ROOT_URLCONF = "config.demo.urls"
    TEMPLATES[0]["OPTIONS"]["context_processors"].append("config.demo.banner.banner_context")
    # Cookies ignore the port, so the usual name would sign the visitor out of a real install on this machine.
    SESSION_COOKIE_NAME = "sayso_demo_session"
