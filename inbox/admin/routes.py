"""Every address under /admin."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from inbox.admin import sections
from inbox.admin.records import ledger, org_model
from inbox.admin.records import receipts as records_receipts
from inbox.admin.sections import Section
from inbox.admin.views import (
    connections,
    corrections,
    draft,
    draft_actions,
    entries,
    erasure,
    packs,
    people_csv,
    records,
    replay,
    rules,
    trial,
    versions,
)


class Route(NamedTuple):
    path: str
    view: Callable[..., Any]
    name: str
    given: dict[str, Any] = {}


def _routes_of(section: Section) -> Iterator[Route]:
    slug, base, given = section.slug, "/".join(section.path), {"section": section}
    if section.key is None:
        yield Route(f"/{base}/edit", entries.edit, f"{slug}_edit", given)
        return
    if section.form_of_kind is None:
        yield Route(f"/{base}/new", entries.edit, f"{slug}_new", given)
    yield Route(f"/{base}/edit/<path:key>", entries.edit, f"{slug}_edit", given)
    yield Route(f"/{base}/remove/<path:key>", entries.remove, f"{slug}_remove", given)


ROUTES = (
    Route("", rules.active, "index"),
    Route("/", rules.to_index, "index_with_slash"),
    Route("/draft", draft.show, "draft"),
    Route("/draft/start", draft.start, "draft_start"),
    Route("/draft/restart", draft.restart, "draft_restart"),
    Route("/draft/discard", draft.discard, "draft_discard"),
    Route("/draft/rules/new", rules.edit, "rules_new"),
    Route("/draft/rules/from/<uuid:decision_id>", rules.from_decision, "rule_from_decision"),
    Route("/draft/rules/edit/<str:key>", rules.edit, "rules_edit"),
    Route("/draft/rules/remove/<str:key>", rules.remove, "rules_remove"),
    Route("/draft/replay", replay.show, "replay"),
    Route("/draft/replay/start", replay.start, "replay_start"),
    Route("/draft/replay/continue", replay.go_on, "replay_continue"),
    Route("/draft/replay.csv", replay.download, "replay_csv"),
    Route("/draft/activate", replay.activate, "activate"),
    Route("/try", trial.try_a_proposal, "try"),
    Route("/corrections", corrections.listing, "corrections"),
    Route("/draft-actions", draft_actions.listing, "draft_actions"),
    Route("/draft-actions/<int:draft_id>/adopt", draft_actions.adopt, "draft_action_adopt"),
    Route("/draft-actions/<int:draft_id>/remove", draft_actions.remove, "draft_action_remove"),
    Route("/versions", versions.history, "versions"),
    Route("/versions/<int:number>", versions.show, "version"),
    *(Route(f"/{each.slug}", entries.listing, each.slug, {"section": each}) for each in sections.LISTED),
    Route("/connections/new", connections.choose, "connections_new"),
    Route("/connections/new/<str:kind>", connections.add, "connections_add"),
    Route("/connections/test/<path:key>", connections.test, "connections_test"),
    Route("/people.csv", people_csv.download, "people_csv"),
    Route("/people/import", people_csv.upload, "people_import"),
    Route("/people/import/<uuid:upload_id>", people_csv.preview, "people_preview"),
    Route("/budgets", entries.budgets, "budgets"),
    Route("/notifications", entries.edit, "notifications", {"section": sections.NOTIFICATIONS}),
    Route("/organisation", entries.edit, "organisation", {"section": sections.ORGANISATION}),
    *(route for each in (*sections.LISTED, *sections.OF_BUDGETS) for route in _routes_of(each)),
    Route("/packs", packs.listing, "packs"),
    Route("/packs/<str:name>", packs.install, "pack"),
    Route("/model", org_model.listing, "model"),
    Route("/model/<str:collection>", org_model.listing, "model_collection"),
    Route("/model/<str:collection>/new", org_model.edit, "model_new"),
    Route("/model/<str:collection>/edit/<path:name>", org_model.edit, "model_record"),
    Route("/model/<str:collection>/restore/<path:name>", org_model.restore, "model_restore"),
    Route("/ledger", ledger.listing, "ledger"),
    Route("/ledger/new", ledger.edit_envelope, "envelope_new"),
    Route("/ledger/edit/<str:name>", ledger.edit_envelope, "envelope_edit"),
    Route("/ledger/envelopes/<str:name>", ledger.show_envelope, "envelope"),
    Route("/ledger/entries/<uuid:entry_id>", ledger.show_entry, "ledger_entry"),
    Route("/receipts/records/<int:change_id>", records_receipts.show, "records_receipt"),
    Route("/receipts", records.receipts, "receipts"),
    Route("/receipts/<int:revision>", records.receipt, "receipt"),
    Route("/erasure", erasure.overview, "erasure"),
    Route("/erasure/<uuid:job_id>", erasure.one, "erasure_one"),
    Route("/erasure/holds/new", erasure.place_hold, "hold_new"),
    Route("/erasure/holds/<uuid:hold_id>", erasure.release_hold, "hold_release"),
    Route("/export", records.export, "export"),
    Route("/export.yaml", records.download, "export_yaml"),
)
