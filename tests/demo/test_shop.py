import threading

import pytest
import urllib3

from config.demo.shop.books import Books
from config.demo.shop.server import Shop


@pytest.fixture
def books(tmp_path):
    books = Books(tmp_path / "books.json")
    for number, bad_line in (("1", False), ("2", True)):
        books.open_ticket(number, customer="Ada", item="Lamp", total=1_000, message="Broken.", bad_line=bad_line)
    return books


@pytest.fixture
def call(books):
    with Shop(0) as shop:
        shop.accounts["token"] = books
        threading.Thread(target=shop.serve_forever, args=[0.01]).start()

        def call(method, path, body=None, key="key", token="token"):
            headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": key}
            url = f"http://127.0.0.1:{shop.server_port}{path}"
            return urllib3.request(method, url, json=body, headers=headers, retries=False)

        yield call
        shop.shutdown()


def test_a_repeated_key_pays_once_even_after_a_restart(call, tmp_path):
    call("POST", "/orders/1/refunds", {"cents": 300})

    reopened = Books(tmp_path / "books.json")

    assert reopened.refund("1", "key", 300)["requests"] == 2
    assert reopened.read("orders", "1")["refunded"] == 300


def test_a_lost_answer_can_be_looked_up(call):
    assert call("GET", "/effects/key").status == 404

    with pytest.raises(urllib3.exceptions.ProtocolError):
        call("POST", "/orders/2/refunds", {"cents": 300})

    assert call("GET", "/effects/key").json()["cents"] == 300


@pytest.mark.parametrize(
    ("status", "order", "cents", "options"),
    [
        (422, "1", 1_001, {}),
        (404, "3", 1, {}),
        (400, "1", "1", {}),
        (400, "1", 1, {"key": ""}),
        (401, "1", 1, {"token": "of an earlier round"}),
    ],
)
def test_a_refused_refund_pays_nothing(call, books, status, order, cents, options):
    assert call("POST", f"/orders/{order}/refunds", {"cents": cents}, **options).status == status
    assert books.ledger() == []
