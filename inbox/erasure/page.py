"""What is shown in place of a decision whose values were erased."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh
from django_htmx.middleware import HtmxDetails

from decisions.models import Decision
from inbox.display import wording
from policy import store
from receipts.models import Receipt
from receipts.verifier.format import ERASURE


def erased_decision(request: HttpRequest, decision_id: UUID) -> HttpResponse:
    if HtmxDetails(request).target:
        return HttpResponseClientRefresh()
    decision = Decision.objects.select_related("agent", "receipt").get(pk=decision_id)
    assert decision.erased_at
    sealed_then = Receipt.objects.filter(tenant=decision.tenant_id, kind=ERASURE, sealed_at=decision.erased_at)
    version_id = decision.action_version_id
    context = {
        "decision": decision,
        "title": store.version(version_id).definition.title if version_id else "An action that is not registered",
        "words": wording.STATES[decision.state],
        "erasure": sealed_then.order_by("seq").first(),
    }
    return render(request, "decisions/erased.html", context, status=409 if request.method == "POST" else 200)
