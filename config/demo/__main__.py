"""The process that runs the shop and the agent."""

import os
import threading
import time

from urllib3.exceptions import HTTPError

from config.console import progress
from config.demo.agent.client import Problem
from config.demo.agent.script import Script
from config.demo.rounds import Round
from config.demo.shop.books import Books
from config.demo.shop.server import Shop


def main() -> None:
    shop = Shop(Round.current().shop_port)
    threading.Thread(target=shop.serve_forever, daemon=True).start()
    while True:
        this_round = Round.current()
        if this_round.shop_token not in shop.accounts:
            shop.accounts = {this_round.shop_token: Books(this_round.books)}
        try:
            Script(os.environ["SAYSO_URL"], this_round, shop.accounts[this_round.shop_token]).perform()
        except HTTPError:  # the web server is starting
            time.sleep(0.1)
        except Problem as problem:
            if problem.status == 401:  # Reset has ended the round
                time.sleep(0.1)
            else:
                progress(f"The demo's agent will try again. {problem}")
                time.sleep(5)


if __name__ == "__main__":
    main()
