from inbox.accounts import factors
from org.management.for_person import PersonCommand
from org.models import Person


class Command(PersonCommand):
    help = "Remove a person's passkeys, authenticator app and recovery codes, and sign them out everywhere."

    def handle_person(self, person: Person) -> None:
        if factors.clear(person.login):
            self.stdout.write(f"{person.email} now has no second factor, in any tenant, and is signed out everywhere.")
        else:
            self.stdout.write(f"{person.email} has no second factor. Nothing was changed.")
