from django.urls import path

from inbox.connect import views

urlpatterns = [
    path("connect", views.agents, name="connect"),
    path("connect/sayso-client.tar.gz", views.client_source, name="client_source"),
    path("connect/suspended", views.suspended, name="connect_suspended"),
    path("connect/<uuid:agent_id>", views.agent, name="connect_agent"),
    path("connect/<uuid:agent_id>/revoke/<slug:label>", views.revoke, name="connect_revoke"),
    path("connect/<uuid:agent_id>/watch", views.watch, name="connect_watch"),
]
