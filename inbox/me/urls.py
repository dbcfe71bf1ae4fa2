from django.urls import path

from inbox.me import views

urlpatterns = [
    path("me", views.me, name="me"),
    path("me/data.json", views.my_data, name="my_data"),
    path("me/actions/<uuid:decision_id>", views.action, name="my_action"),
    path("me/actions/<uuid:decision_id>/mark", views.mark, name="mark_feedback"),
    path("me/actions/<uuid:decision_id>/dispute", views.dispute_action, name="dispute_action"),
    path("me/facts/<uuid:fact_id>/dispute", views.dispute_fact, name="dispute_fact"),
    path("disputes", views.all_disputes, name="disputes"),
    path("disputes/<uuid:dispute_id>", views.dispute, name="dispute"),
]
