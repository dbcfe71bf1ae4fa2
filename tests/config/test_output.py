from tests.support.install import Install
from tests.support.tenant_file import tenant_file


def test_a_dump_is_utf_8_in_any_locale_so_that_apply_reads_it():
    file = tenant_file("acme", "https://shop.example.com")
    file["tenant"]["name"] = "Café Müller"
    with Install(PYTHONIOENCODING="latin-1") as install:
        install.apply(file)
        assert "name: Café Müller" in install.run("dump", "acme").stdout
