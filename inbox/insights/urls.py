from django.urls import path

from inbox.insights import views

urlpatterns = [
    path("insights", views.insights, name="insights"),
    path("insights/<slug:name>", views.insights, name="insight"),
    path("insights/<slug:name>.csv", views.download, name="insight_csv"),
]
