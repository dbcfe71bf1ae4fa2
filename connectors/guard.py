"""Which addresses a connection may reach. Nothing here touches the network."""

from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from typing import Self

Address = IPv4Address | IPv6Address

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# `is_global` passes these, on some versions of Python or on all. The last is Azure's host agent.
_NOT_PUBLIC = [IPv4Network(network) for network in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32")]


def is_public(address: Address) -> bool:
    if isinstance(address, IPv4Address):
        special = address.is_multicast or any(address in network for network in _NOT_PUBLIC)
        return address.is_global and not special
    # These forms are delivered to the IPv4 address inside them.
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if inner := address.ipv4_mapped or address.sixtofour:
        return is_public(inner)
    return address in _GLOBAL_UNICAST and address.is_global


def literal_address(host: str) -> Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def refusal(host: str) -> str:
    return (
        f"{host} is a private or loopback address."
        " Sayso connects to one only if the operator lists it in SAYSO_PRIVATE_HOSTS."
    )


@dataclass(frozen=True)
class Guard:
    listed: frozenset[str]

    @classmethod
    def allowing(cls, private_hosts: Iterable[str]) -> Self:
        return cls(frozenset(map(_one_spelling, private_hosts)))

    def permits(self, host: str, address: Address) -> bool:
        """Whether to connect to `address`, which is what `host` has just resolved to."""
        return is_public(address) or not self.listed.isdisjoint(map(_one_spelling, (host, str(address))))

    def why_refused(self, host: str) -> str | None:
        """The refusal of a literal address or of localhost. Other names are judged when they resolve."""
        addresses: list[Address]
        if address := literal_address(host):
            addresses = [address]
        elif _one_spelling(host).rpartition(".")[2] == "localhost":
            addresses = [IPv4Address("127.0.0.1"), IPv6Address("::1")]
        else:
            return None
        return None if any(self.permits(host, address) for address in addresses) else refusal(host)


def _one_spelling(host: str) -> str:
    name = host.strip().strip("[]").rstrip(".").lower()
    address = literal_address(name)
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    return str(address or name)
