from django.urls import include, path

urlpatterns = [
    path("api/", include("decisions.api.urls")),
    path("", include("inbox.urls")),
]
