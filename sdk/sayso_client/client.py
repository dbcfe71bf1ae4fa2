"""The client. Each method that reaches Sayso has a twin for asyncio, whose name starts with `a`."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, ParamSpec, TypeVar, overload
from urllib.parse import quote
from uuid import uuid4

from sayso_client import flow
from sayso_client.calls import Options, Params, Permit, Tool
from sayso_client.encoding import encode
from sayso_client.errors import SaysoError, Unavailable
from sayso_client.outcomes import Outcome
from sayso_client.steps import NoAnswer, Refused, Request, Steps, exchange

if TYPE_CHECKING:
    from sayso_client.drivers import Driver
    from sayso_client.gating import Gated

P = ParamSpec("P")
R = TypeVar("R")
USUAL = Options()


class Sayso:
    """Safe to share between threads and event loops. It reaches nothing until its first call."""

    # While a test double is in place, every client talks to it.
    stand_in: ClassVar["Driver | None"] = None

    def __init__(self, url: str | None = None, token: str | None = None, *, timeout: float = 10) -> None:
        """They default to SAYSO_URL and SAYSO_TOKEN. `timeout` is how long Sayso may be silent, in seconds."""
        self._url, self._token, self._timeout_s = url, token, timeout
        self._registered: set[str] = set()
        self._own_driver: Driver | None = None

    @overload
    def gate(self, function: Callable[P, R], /) -> "Gated[P, R]": ...

    @overload
    def gate(
        self,
        /,
        *,
        name: str | None = None,
        title: str | None = None,
        amount: str | None = None,
        target: str | None = None,
        read: Callable[..., Any] | None = None,
        verify: Callable[..., Any] | None = None,
        ignore: Sequence[str] = (),
        wait: float | None = None,
    ) -> "Callable[[Callable[P, R]], Gated[P, R]]": ...

    def gate(self, function: Any = None, /, **settings: Any) -> Any:
        """A decorator: the function runs only once Sayso has granted it, with the arguments that were granted."""
        from sayso_client.gating import gated

        return gated(self, function, **settings) if function else lambda function: gated(self, function, **settings)

    def run(self, tool: Tool, params: Params, function: Callable[[Params], Any], options: Options = USUAL) -> Outcome:
        """Proposes, waits, claims, calls `function` with the granted params, and reports."""
        return self._driver.drive(self._call(tool, params, options).run(function))

    async def arun(
        self, tool: Tool, params: Params, function: Callable[[Params], Any], options: Options = USUAL
    ) -> Outcome:
        return await self._driver.adrive(self._call(tool, params, options).run(function))

    def ask(self, tool: Tool, params: Params, options: Options = USUAL) -> Outcome:
        """Proposes and waits, and claims nothing."""
        return _outcome(self._driver.drive(self._call(tool, params, options).ask(claiming=False)))

    async def aask(self, tool: Tool, params: Params, options: Options = USUAL) -> Outcome:
        return _outcome(await self._driver.adrive(self._call(tool, params, options).ask(claiming=False)))

    def claim(self, tool: Tool, params: Params, options: Options = USUAL) -> Permit | Outcome:
        """For a tool that something else runs. Follow a Permit with `report`."""
        return self._driver.drive(self._call(tool, params, options).ask(claiming=True))

    async def aclaim(self, tool: Tool, params: Params, options: Options = USUAL) -> Permit | Outcome:
        return await self._driver.adrive(self._call(tool, params, options).ask(claiming=True))

    def carry_out(self, tool: Tool, permit: Permit, function: Callable[[Params], Any]) -> Outcome:
        """The rest of `run`, after `claim`: calls `function`, verifies and reports."""
        return self._driver.drive(self._call(tool, permit.asked, USUAL).carry_out(permit, function))

    async def acarry_out(self, tool: Tool, permit: Permit, function: Callable[[Params], Any]) -> Outcome:
        return await self._driver.adrive(self._call(tool, permit.asked, USUAL).carry_out(permit, function))

    def report(self, permit: Permit, result: flow.Result, **told: Any) -> bool:
        """`told` is `output`, `error` or `verified`. Says whether Sayso took the report."""
        return self._driver.drive(flow.report(permit, result, patience_s=self._patience_s, **told))

    async def areport(self, permit: Permit, result: flow.Result, **told: Any) -> bool:
        return await self._driver.adrive(flow.report(permit, result, patience_s=self._patience_s, **told))

    def supply(self, decision_id: str, evidence: Sequence[Any]) -> dict[str, Any]:
        return self.request("POST", f"/decisions/{quote(decision_id)}/evidence", {"evidence": evidence})

    async def asupply(self, decision_id: str, evidence: Sequence[Any]) -> dict[str, Any]:
        return await self.arequest("POST", f"/decisions/{quote(decision_id)}/evidence", {"evidence": evidence})

    def withdraw(self, decision_id: str, reason: str | None = None) -> dict[str, Any]:
        return self._forget(self.request("POST", f"/decisions/{quote(decision_id)}/withdraw", {"reason": reason}))

    async def awithdraw(self, decision_id: str, reason: str | None = None) -> dict[str, Any]:
        path = f"/decisions/{quote(decision_id)}/withdraw"
        return self._forget(await self.arequest("POST", path, {"reason": reason}))

    def remember(
        self, person: str, text: str, *, source: str, retracts: str | None = None, key: str | None = None
    ) -> str:
        """Notes a fact about a person, who can see and dispute it. Returns its id."""
        return self._driver.drive(self._remember(person, text, source, retracts, key))

    async def aremember(
        self, person: str, text: str, *, source: str, retracts: str | None = None, key: str | None = None
    ) -> str:
        return await self._driver.adrive(self._remember(person, text, source, retracts, key))

    def recall(self, person: str, *, purpose: str) -> list[dict[str, Any]]:
        """The facts that stand about a person, newest first. They are shown that you looked, and the purpose."""
        return self._driver.drive(self._recall(person, purpose))

    async def arecall(self, person: str, *, purpose: str) -> list[dict[str, Any]]:
        return await self._driver.adrive(self._recall(person, purpose))

    def request(self, method: str, path: str, body: Any = None, *, key: str | None = None) -> dict[str, Any]:
        """Any route of the REST API, by its path under /api/v1."""
        return self._driver.drive(self._request(method, path, body, key))

    async def arequest(self, method: str, path: str, body: Any = None, *, key: str | None = None) -> dict[str, Any]:
        return await self._driver.adrive(self._request(method, path, body, key))

    def close(self) -> None:
        if self._own_driver:
            self._own_driver.close()

    async def aclose(self) -> None:
        self.close()
        await self.aclose_loop()

    async def aclose_loop(self) -> None:
        """Closes only the connections of the running event loop."""
        if self._own_driver:
            await self._own_driver.aclose_loop()

    def _request(self, method: str, path: str, body: Any, key: str | None) -> Steps[dict[str, Any]]:
        request = Request(method, path, encode(body, "body"), key, held_for_s=60 if "wait=" in path else 0)
        try:
            return (yield from exchange(request, until=time.monotonic() + self._patience_s))
        except Refused as error:
            raise SaysoError(str(error)) from None
        except NoAnswer as error:
            raise Unavailable(str(error)) from error

    def _remember(self, person: str, text: str, source: str, retracts: str | None, key: str | None) -> Steps[str]:
        fact = {"person": person, "text": text, "source": source, "retracts": retracts}
        return (yield from self._request("POST", "/facts", fact, key or str(uuid4())))["id"]

    def _recall(self, person: str, purpose: str) -> Steps[list[dict[str, Any]]]:
        facts, wanted = [], {"person": person, "purpose": purpose}
        while True:
            page = yield from self._request("POST", "/facts/read", wanted, None)
            facts += page["facts"]
            if page["next"] is None:
                return facts
            wanted["cursor"] = page["next"]

    def _call(self, tool: Tool, params: Params, options: Options) -> flow.Call:
        known, unfinished = self._registered, self._driver.unfinished
        if self.stand_in:  # nobody will answer while a test waits
            options, known = replace(options, wait=0), set()
        return flow.Call(tool, params, options, patience_s=self._patience_s, known=known, unfinished=unfinished)

    def _forget(self, withdrawn: dict[str, Any]) -> dict[str, Any]:
        """So that the same call, made again, is a new one."""
        unfinished = self._driver.unfinished
        for likeness, decision_id in list(unfinished.items()):
            if decision_id == withdrawn.get("id"):
                unfinished.pop(likeness, None)
        return withdrawn

    @property
    def _patience_s(self) -> float:
        return 0 if self.stand_in else self._timeout_s

    @property
    def _driver(self) -> "Driver":
        if driver := self.stand_in or self._own_driver:
            return driver
        from sayso_client.drivers import Driver

        url = self._url or os.environ.get("SAYSO_URL") or "http://127.0.0.1:8000"
        token = (self._token or os.environ.get("SAYSO_TOKEN", "")).strip()
        if not (token and token.isascii()):
            raise Unavailable(f"Not run: set SAYSO_TOKEN to an agent’s key, which {url}/connect gives you.")
        self._own_driver = Driver(url, token, self._timeout_s)
        return self._own_driver


def _outcome(answer: Permit | Outcome) -> Outcome:
    assert isinstance(answer, Outcome)
    return answer
