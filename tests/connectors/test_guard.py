"""The guard only classifies, so nothing here opens a socket."""

from ipaddress import ip_address

import pytest

from connectors.guard import Guard, is_public

NOT_PUBLIC = """
    0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.2 169.254.0.1 172.16.0.1 192.0.0.100 192.168.0.1 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 ::7f00:1 ::ffff:127.0.0.1 ::ffff:100.64.0.1 64:ff9b::a00:1 64:ff9b:1::1 2001::1
    2002:a00:1:: fd00::1 fe80::1%1 fec0::1 ff0e::1
"""
PUBLIC = "93.184.216.34 2606:2800::1 ::ffff:93.184.216.34 64:ff9b::5db8:d822"


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_internal_address_is_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", PUBLIC.split())
def test_a_public_address_needs_no_listing(address):
    assert Guard.allowing([]).permits("shop.test", ip_address(address))


@pytest.mark.parametrize(
    ("listed", "address", "permitted"),
    [
        (" Shop.Test. ", "10.0.0.1", True),
        ("10.0.0.1", "::ffff:10.0.0.1", True),
        ("[FD00:0::1]", "fd00::1", True),
        ("10.0.0.1", "10.0.0.2", False),
        ("test", "10.0.0.1", False),
        ("", "10.0.0.1", False),
    ],
)
def test_a_listing_covers_one_name_or_address_however_spelt(listed, address, permitted):
    assert Guard.allowing([listed]).permits("shop.test", ip_address(address)) == permitted
