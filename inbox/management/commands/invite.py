from inbox.accounts import invitations
from org.management.for_person import PersonCommand
from org.models import Person


class Command(PersonCommand):
    help = "Print a one-time link with which a person sets their password, or replaces a forgotten one."

    def handle_person(self, person: Person) -> None:
        self.stdout.write(invitations.link(person.login))
        hours = invitations.LIFE_HOURS
        advice = f"Give this link to {person.email} and nobody else. It works once, within {hours} hours."
        self.stderr.write(advice, style_func=str)  # not in an error's red
