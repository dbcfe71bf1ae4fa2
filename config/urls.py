from django.urls import include, path

from inbox.admin.site import site

urlpatterns = [
    path("api/", include("decisions.api.urls")),
    path("", site.urls),
    path("", include("inbox.urls")),
]
