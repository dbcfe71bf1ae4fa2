from contextlib import closing

import pytest

from connectors.interface import Request
from tests.connectors.contract import ConnectorContract, Rig
from tests.support.provider import Provider

IDEMPOTENCY = {"header": "Idempotency-Key", "lasts": "PT24H"}


class TestHttp(ConnectorContract):
    @pytest.fixture(params=[IDEMPOTENCY, None], ids=["with-keys", "without"])
    def rig(self, request, connect):
        with closing(Provider()) as provider:
            order = provider.add_order()
            yield Rig(
                connector=connect(base_url=provider.url, timeout="PT1S", idempotency=request.param),
                provider=provider,
                record=order,
                read_path="/orders/{}".format,
                lookup_path="/effects/{}".format,
                change=Request("POST", f"/orders/{order}/refunds?key=key-1", {"cents": 1}),
            )
