"""Find what a command's arguments name, or say in one sentence why not."""

from django.core.management.base import CommandError

from org.models import Agent, Person, Tenant


def tenant_named(slug: str) -> Tenant:
    tenant = Tenant.objects.filter(slug=slug).first()
    if tenant is None:
        known = ", ".join(Tenant.objects.order_by("slug").values_list("slug", flat=True))
        hint = f"This install has: {known}." if known else "Create one with `sayso apply FILE`."
        raise CommandError(f"There is no tenant {slug!r}. {hint}")
    return tenant


def active_agent(tenant: Tenant, name: str) -> Agent:
    agent = tenant.agents.filter(name=name).first()
    if agent is None:
        raise CommandError(f"{tenant.slug} has no agent {name!r}. Add it to the tenant file and apply that.")
    if not agent.active:
        raise CommandError(f"{name} is deactivated. Put it back in the tenant file and apply that.")
    return agent


def active_person(tenant: Tenant, email: str) -> Person:
    person = tenant.people.select_related("login").filter(login__email=email.lower()).first()
    if person is None:
        raise CommandError(f"{tenant.slug} has no person {email!r}. Add them to the tenant file and apply that.")
    if not person.active:
        raise CommandError(f"{email} is deactivated. Put them back in the tenant file and apply that.")
    if not person.login.is_active:
        raise CommandError(f"The login of {email} is deactivated, in every tenant.")
    return person
