"""One process of a peer. It runs in the peers' environment, takes a round as a line of JSON, and answers with one."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict
from uuid import uuid4

import urllib3

MOST_THREADS, DATABASE_CONNECTIONS = 256, 20
http = urllib3.PoolManager(maxsize=MOST_THREADS, retries=False)


def check(proposal):
    assert proposal["params"]["cents"] <= 100_000


def read(proposal):
    return http.request("GET", proposal["url"]).json()


def write(proposal):
    return http.request("POST", f"{proposal['url']}/credits", json=proposal["params"]).json()


def record(proposal, before, after):
    assert before["status"] == "delivered"
    assert after["credited"] == before["credited"] + proposal["params"]["cents"]
    return {"state": "verified", "before": before, "after": after}


def act(proposal):
    before = read(proposal)
    write(proposal)
    return record(proposal, before, read(proposal))


def dbos(database_url):
    from dbos import DBOS, SetWorkflowID

    settings = {"name": "peer", "system_database_url": database_url, "log_level": "ERROR"}
    DBOS(config=settings | {"sys_db_pool_size": DATABASE_CONNECTIONS, "executor_id": uuid4().hex})
    read_step, write_step, act_step = (DBOS.step()(each) for each in (read, write, act))

    @DBOS.workflow()
    def workflow(proposal, lean, approved):
        check(proposal)
        if approved:
            assert DBOS.recv(timeout_seconds=600) == "approve"
        if lean:
            return act_step(proposal)
        before = read_step(proposal)
        write_step(proposal)
        return record(proposal, before, read_step(proposal))

    def decide(ref, proposal, lean, approved):
        with SetWorkflowID(ref):
            if not approved:
                return workflow(proposal, lean, approved)
            handle = DBOS.start_workflow(workflow, proposal, lean, approved)
        DBOS.send(ref, "approve")
        return handle.get_result()

    DBOS.launch()
    return decide


class State(TypedDict, total=False):
    proposal: dict
    before: dict
    result: dict
    record: dict


def langgraph(database_url):
    from langgraph.checkpoint.postgres import PostgresSaver
    from langgraph.graph import START, StateGraph
    from langgraph.types import Command, interrupt
    from psycopg.rows import dict_row
    from psycopg_pool import ConnectionPool

    options = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
    saver = PostgresSaver(ConnectionPool(database_url, max_size=DATABASE_CONNECTIONS, kwargs=options, open=True))
    saver.setup()

    def graph(lean, approved):
        def first(state):
            """The check and the wait share the first step, which saves a checkpoint."""
            check(state["proposal"])
            if approved:
                assert interrupt("May I?") == "approve"
            return {"record": act(state["proposal"])} if lean else {"before": read(state["proposal"])}

        def writing(state):
            return {"result": write(state["proposal"])}

        def reading_back(state):
            return {"record": record(state["proposal"], state["before"], read(state["proposal"]))}

        steps = StateGraph(State).add_sequence([first] if lean else [first, writing, reading_back])
        return steps.add_edge(START, "first").compile(checkpointer=saver)

    graphs = {(lean, approved): graph(lean, approved) for lean in (True, False) for approved in (True, False)}

    def decide(ref, proposal, lean, approved):
        thread = {"configurable": {"thread_id": ref}}
        state = graphs[lean, approved].invoke({"proposal": proposal}, thread, durability="sync")
        if approved:
            state = graphs[lean, approved].invoke(Command(resume="approve"), thread, durability="sync")
        return state["record"]

    return decide


def play(decide, shop_url, count, threads, lean, approved):
    def one(_):
        ref, started_at = uuid4().hex, time.monotonic()
        proposal = {"url": f"{shop_url}/orders/{ref}", "params": {"order": ref, "ref": ref, "cents": 500, "note": ""}}
        assert decide(ref, proposal, lean, approved)["state"] == "verified"
        return ref, started_at

    with ThreadPoolExecutor(threads) as pool:
        return dict(pool.map(one, range(count)))


def main(name, database_url):
    decide = {"dbos": dbos, "langgraph": langgraph}[name](database_url)
    print("{}", flush=True)
    for line in sys.stdin:
        print(json.dumps(play(decide, **json.loads(line))), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], json.loads(input()))
