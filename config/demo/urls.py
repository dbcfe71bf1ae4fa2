"""The URLconf of the demo, which no other install loads. What it lists first shadows the usual page."""

from django.urls import include, path

from config.demo import views

urlpatterns = [
    path("", views.arrive),
    path("login", views.choose),
    path("password", views.no_password),
    path("demo/role", views.switch_role, name="demo_role"),
    path("demo/reset", views.reset, name="demo_reset"),
    path("demo/checklist", views.checklist, name="demo_checklist"),
    path("demo/ledger", views.ledger, name="demo_ledger"),
    path("", include("config.urls")),
]
