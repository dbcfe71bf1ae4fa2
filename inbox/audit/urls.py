from django.urls import path

from inbox.audit.views import chain, exports, incidents, providers, receipts

urlpatterns = [
    path("audit", receipts.search, name="audit"),
    path("audit/receipts/<uuid:receipt_id>", receipts.receipt, name="audit_receipt"),
    path("audit/log", receipts.reveal_log, name="audit_log"),
    path("audit/chain", chain.check, name="audit_chain"),
    path("audit/chain/progress", chain.progress, name="audit_chain_progress"),
    path("audit/checkpoints", chain.checkpoints, name="audit_checkpoints"),
    path("audit/checkpoints/remove", chain.remove, name="audit_remove"),
    path("audit/providers", providers.providers, name="audit_providers"),
    path("audit/incidents", incidents.overview, name="audit_incidents"),
    path("audit/incidents/end", incidents.end, name="audit_end_incident"),
    path("audit/key.pem", chain.public_key, name="audit_key"),
    path("audit/export", exports.export, name="audit_export"),
    path("audit/export/progress", exports.progress, name="audit_export_progress"),
    path("audit/verify", exports.verify, name="audit_verify"),
]
