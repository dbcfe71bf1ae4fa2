"""Django's settings. Importing them starts no service and writes no file."""

from pathlib import Path

import environ

env = environ.Env()
PACKAGE = Path(__file__).resolve().parent


def _shipped(folder: str) -> Path:
    """A wheel carries these folders inside the package, and a checkout beside it."""
    packaged = PACKAGE / f"_{folder}"
    return packaged if packaged.is_dir() else PACKAGE.parent / folder


SAYSO_URL = env.str("SAYSO_URL", default="http://127.0.0.1:8000").rstrip("/")
SAYSO_PRIVATE_HOSTS = env.list("SAYSO_PRIVATE_HOSTS", default=[])
SAYSO_DEMO = False
SAYSO_SECRET_KEYS: list[str] = []
SAYSO_SIGNING_KEY = ""
SECRET_KEY = ""

ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "config.urls"
DATABASES = {"default": env.db("DATABASE_URL", default="postgres:///sayso")}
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
    "django_htmx",
    "pgtrigger",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_shipped("templates")],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_shipped("static")]
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "org.Login"
