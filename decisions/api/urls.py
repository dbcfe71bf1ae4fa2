from django.http import HttpRequest, HttpResponse
from django.urls import path, re_path

from decisions.api import memory, openapi, views
from decisions.api.base import problem_reply


def no_such_route(request: HttpRequest) -> HttpResponse:
    return problem_reply(404, "There is no such route or decision. /api/v1/schema lists the routes.")


app_name = "api"
urlpatterns = [
    path("v1/decisions", views.Decisions.as_view(), name="decisions"),
    path("v1/decisions/batch", views.ProposeMany.as_view(), name="propose_many"),
    path("v1/decisions/<uuid:decision_id>", views.Read.as_view(), name="read"),
    path("v1/decisions/<uuid:decision_id>/responses", views.Respond.as_view(), name="respond"),
    path("v1/decisions/<uuid:decision_id>/reveal", views.Reveal.as_view(), name="reveal"),
    path("v1/decisions/<uuid:decision_id>/evidence", views.SupplyEvidence.as_view(), name="supply_evidence"),
    path("v1/decisions/<uuid:decision_id>/claim", views.Claim.as_view(), name="claim"),
    path("v1/decisions/<uuid:decision_id>/report", views.Report.as_view(), name="report"),
    path("v1/decisions/<uuid:decision_id>/records", views.CollectRecords.as_view(), name="collect_records"),
    path("v1/decisions/<uuid:decision_id>/withdraw", views.Withdraw.as_view(), name="withdraw"),
    re_path(r"^v1/actions/(?P<name>\w[\w.:-]{0,99})\Z", views.Register.as_view(), name="register"),
    path("v1/facts", memory.Remember.as_view(), name="remember"),
    path("v1/facts/read", memory.Recall.as_view(), name="recall"),
    path("v1/reads", views.ReadRecords.as_view(), name="read_records"),
    path("v1/requests", views.Requests.as_view(), name="requests"),
    path("v1/switch", views.Switch.as_view(), name="switch"),
    path("v1/schema", openapi.schema, name="schema"),
    path("v1/docs", openapi.docs, name="docs"),
    re_path("", no_such_route, name="no_such_route"),
]
