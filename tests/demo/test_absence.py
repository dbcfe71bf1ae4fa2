"""Outside `serve --demo`, nothing of the demo exists."""

import pytest
import urllib3
from django.urls import Resolver404, resolve

from config.demo import urls
from tests.support.install import Install

OWN_PATHS = [f"/{route.pattern}" for route in urls.urlpatterns if str(route.pattern).startswith("demo/")]


@pytest.mark.parametrize("path", OWN_PATHS)
def test_route_is_not_in_the_usual_urlconf(path):
    with pytest.raises(Resolver404):
        resolve(path)


def test_the_environment_cannot_turn_the_demo_on():
    with Install(SAYSO_DEMO="true") as install:
        install.start()
        statuses = {urllib3.request("GET", install.url + path).status for path in OWN_PATHS}
        front = urllib3.request("GET", install.url).data.decode()

    assert statuses == {404}
    assert 'type="password"' in front
    assert "Fictional demo" not in front
