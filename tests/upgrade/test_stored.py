"""Each install under `stored/` is restored, migrated and read by this version, and its export still verifies."""

import json
import zipfile

import pytest

from receipts.verifier import command
from tests.config.test_backup import empty_database
from tests.support.install import Install
from tests.upgrade.keep import SECRET, STORED

# One process for all of it, since each takes seconds to start.
READ = """
import json
from django.core.management import call_command
from django.test import Client
from connectors import registry
from connectors.models import Connection
from org.models import Person

call_command("token", "acme", "--reinstate", facts["token"].rpartition("_")[0])
call_command("replay", "acme")
call_command("export", "acme", "export")
client = Client(headers={"Host": "localhost", "Authorization": "Bearer " + facts["token"]})
client.force_login(Person.objects.get(email="owner@acme.test").login)
shop = registry.load_settings(Connection.objects.get(name="shop"))
print(json.dumps({
    "states": {each: client.get(f"/api/v1/decisions/{each}").json()["state"] for each in facts["states"]},
    "pages": ["Zoë’s lamp" in client.get(f"/decisions/{each}").text for each in facts["states"]],
    "secret": shop.headers["Authorization"].get_secret_value(),
}))
"""


@pytest.mark.parametrize("folder", sorted(STORED.iterdir()), ids=lambda folder: folder.name)
def test_a_stored_install_opens_and_its_chain_goes_on(folder, postgres_url, redis_url, tmp_path):
    facts, key = json.loads((folder / "facts.json").read_text()), ["--key", str(folder / "public-key.txt")]
    with zipfile.ZipFile(folder / "export.zip") as export:
        kept = export.extract("checkpoints.jsonl", tmp_path)
    assert command.main([str(folder / "export.zip"), *key], None) == 0

    with Install(DATABASE_URL=empty_database(postgres_url), REDIS_URL=redis_url) as install:
        assert "acme: open decisions held: 1." in install.run("restore", folder / "backup.zip").stdout
        said = install.run("shell", "--no-imports", "--command", f"facts = {facts!r}{READ}").stdout

        assert "every pre-check gave the same answer" in said and "Replayed 0" not in said
        held = {each: state.replace("awaiting_human", "reconciling") for each, state in facts["states"].items()}
        assert json.loads(said.splitlines()[-1]) == {"states": held, "pages": [True] * len(held), "secret": SECRET}
        assert command.main([str(install.folder / "export"), *key, "--checkpoint", kept], None) == 0
