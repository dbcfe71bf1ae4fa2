"""The demo's organizations, and the people whom a visitor can be."""

from typing import NamedTuple

SHOP, COMPANY = "lamps", "kitchens"  # how their tenants' slugs begin
NAMES = {SHOP: "Wick & Shade", COMPANY: "Fernhill Kitchens"}


class Role(NamedTuple):
    organization: str
    email: str
    title: str


LEAD = Role(SHOP, "maya@wickandshade.test", "Support lead")
SHOP_OWNER = Role(SHOP, "tomas@wickandshade.test", "Shop owner")
AUDITOR = Role(SHOP, "jonah@wickandshade.test", "Auditor")
COOK = Role(COMPANY, "dana@fernhill.test", "Line cook")
MANAGER = Role(COMPANY, "rosa@fernhill.test", "Manager")
COMPANY_OWNER = Role(COMPANY, "imani@fernhill.test", "Company owner")
ADMIN = Role(COMPANY, "priya@fernhill.test", "Admin")
ROLES = {role.email: role for role in (LEAD, SHOP_OWNER, AUDITOR, COOK, MANAGER, COMPANY_OWNER, ADMIN)}
