"""Gathers, for a batch, what Sayso's own records add to each pre-check."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet, Sum

from decisions import asking, cases, grounds, history, screening
from decisions.batch import Batch
from decisions.models import Decision, ShapeDay, SharedCurve, TrackRecord
from org.compiled import Compiled, Given, among
from policy.budgets import possible_draws
from policy.confidence import value_at
from policy.describe import Description
from policy.facts import Ask, Circumstances, World
from policy.novelty import shape_of

NOVELTY_MEMORY = timedelta(days=180)


def _by_shape(*narrowing: Any) -> QuerySet[ShapeDay, Any]:
    days = ShapeDay.objects.filter(among("shape", "shapes"), *narrowing, day__gt=Given("since"))
    return days.values_list("tenant", "shape").annotate(Sum("successes"))


_successes_everywhere = Compiled(_by_shape)
_successes = Compiled(lambda: _by_shape(among("tenant", "tenants")))
_tracks = Compiled(lambda: TrackRecord.objects.filter(among("id", "ids")))


class Records:
    def __init__(self, batch: Batch, seen: Sequence[tuple[Decision, Ask, World, Description]]) -> None:
        self._batch, described = batch, [(each, ask, found) for each, ask, _, found in seen]
        self._grounds = grounds.Grounds(batch, seen)
        self._shapes = {each.id: shape_of(batch.book(each), ask, found) for each, ask, found in described}
        self._draws = {each.id: list(possible_draws(batch.book(each), ask, found)) for each, ask, found in described}
        self._past = history.Recent([(each, found) for each, _, found in described if not each.parent_id], batch.now)
        self._requests = asking.Named([decision for decision, _, _ in described], batch.now)
        targeted = [(each, found.target) for each, _, found in described]
        self._interventions, self._flags = cases.Interventions(targeted), screening.Flags(targeted)
        self._credits = self._credits_followed([decision for decision, _, _ in described])
        tracks = _tracks(ids={TrackRecord.id_for(each.agent_id, found.action.family) for each, _, found in described})
        self._tracks = {track.id: track for track in tracks}
        self._successes = self._count_successes()
        families = {found.action.family for _, _, found in described if settings.SAYSO_SHARE_COUNTS}
        self._shared_curves = SharedCurve.objects.in_bulk(families) if families else {}
        batch.meters.load((each.tenant_id, draw) for each, _, _ in described for draw in self._draws[each.id])

    def _count_successes(self) -> Counter[tuple[UUID | None, str]]:
        """By tenant and shape, and under None for all tenants together."""
        since = (self._batch.now - NOVELTY_MEMORY).date()
        query = _successes_everywhere if settings.SAYSO_SHARE_COUNTS else _successes
        counts: Counter[tuple[UUID | None, str]] = Counter()
        for tenant_id, shape, successes in query(
            shapes=self._shapes.values(), since=since, tenants=self._batch.in_force
        ):
            counts[tenant_id, shape] = successes
            counts[None, shape] += successes
        return counts

    def _credits_followed(self, decisions: Sequence[Decision]) -> set[UUID]:
        books = [(each, self._batch.book(each)) for each in decisions if each.after]
        ids = {named for each, book in books if book.first_gate("G2") for named in each.after}
        if not ids:
            return set()
        rows = Decision.objects.filter(tenant__in=self._batch.in_force, id__in=ids).only("tenant", "action")
        return {row.id for row in rows if self._batch.book(row).is_credit(row.action)}

    def usage(self, decision: Decision) -> dict[str, list[Any]]:
        """As it stands now, with what this batch has reserved so far."""
        return self._batch.meters.usage(decision.tenant_id, self._draws[decision.id])

    def circumstances(self, decision: Decision, ask: Ask, world: World, described: Description) -> Circumstances:
        batch, action, shape = self._batch, described.action, self._shapes[decision.id]
        track = self._tracks.get(TrackRecord.id_for(decision.agent_id, action.family)) or TrackRecord()
        shared = self._shared_curves.get(action.family)
        is_agents, requested_by = not decision.parent_id, self._requests.person_behind(decision)
        return Circumstances(
            # Whoever asked was promised a person's decision, even if the rule's `when` turns out not to hold.
            floor="HUMAN_ONLY" if requested_by else str(decision.policy_class) or "AUTONOMOUS",
            is_first=not decision.digest and not decision.editors,
            admitted=decision.admitted,
            asked=decision.asked,
            edited=bool(decision.editors),
            practice=decision.practice,
            reserved=decision.uncertain,
            rejected_for=self._past.rejected_for(decision, described) if is_agents else None,
            precedents=self._past.precedents(decision, described, batch.in_force[decision.tenant_id])
            if is_agents
            else [],
            last_ran_at=self._past.last_ran_at(decision, described) if is_agents else None,
            requested_by=requested_by,
            suspected=screening.suspected(decision, ask, world) if is_agents else [],
            case_is_flagged=self._flags.bear_on(decision, described.target),
            corrections=self._interventions.corrections(decision, described),
            taken_over=self._interventions.takeover(decision, described),
            disputed=self._grounds.disputed(decision),
            follows_credit=not self._credits.isdisjoint(decision.after),
            switch=batch.switch(decision, action),
            graduation=str(track.graduation),
            clamp=track.clamp,
            successes=self._successes[decision.tenant_id, shape],
            successes_everywhere=self._successes[None, shape] if settings.SAYSO_SHARE_COUNTS else None,
            labels=track.labels,
            hits=track.hits,
            curve_labels=track.curve_labels,
            curve_value=value_at(track.knots, ask.self_confidence),
            shared_value=value_at(shared.knots, ask.self_confidence) if shared else None,
            usage=self.usage(decision),
            signers=batch.in_force[decision.tenant_id].controls.signers(action, described.subject),
        )
