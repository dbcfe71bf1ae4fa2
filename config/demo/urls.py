"""The URLconf of the demo, which no other install loads. What it lists first shadows the usual page."""

from django.urls import include, path

from config.demo import exhibits, views

urlpatterns = [
    path("", views.arrive),
    path("login", views.choose),
    path("password", views.no_password),
    path("demo/role", views.switch_role, name="demo_role"),
    path("demo/reset", views.reset, name="demo_reset"),
    path("demo/tour", views.tour_so_far, name="demo_tour"),
    path("demo/ledger", exhibits.ledger, name="demo_ledger"),
    path("demo/export", exhibits.export, name="demo_export"),
    path("", include("config.urls")),
]
