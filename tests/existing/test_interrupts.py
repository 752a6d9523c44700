"""Ctrl-C ends the wait and the server's work, and leaves the connection fit for use."""

import os
import signal
import threading
import time
from contextlib import contextmanager

import pytest

MINUTES_OF_WORK = """
UNWIND range(1, 100000) AS a UNWIND range(1, 20000) AS b
WITH sum(a % b) AS total CREATE (:Finished {total: total})
"""
RUNNING = "SHOW TRANSACTIONS YIELD currentQuery, status RETURN currentQuery + status AS state"


def wait_until(connection, seen, present=True):
    for _ in range(600):
        if any(seen in row["state"] for row in connection.read(RUNNING)) == present:
            return
        time.sleep(0.05)
    pytest.fail(f"{seen} is {'not' if present else 'still'} among the transactions")


@contextmanager
def interrupted_at(connection, seen):
    def press_ctrl_c():
        wait_until(connection, seen)
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    threading.Thread(target=press_ctrl_c, daemon=True).start()
    with pytest.raises(KeyboardInterrupt) as raised:
        yield
    assert raised.type is KeyboardInterrupt
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def test_a_long_query_is_stopped_in_the_server(graph, connection):
    with interrupted_at(connection, "Finished"):
        graph.cypher(MINUTES_OF_WORK, write=True)

    wait_until(connection, "Finished", present=False)
    assert graph.cypher("MATCH (n) RETURN count(n) AS nodes").rows == [{"nodes": 0}]


def test_a_command_stops_waiting_for_its_turn(graph, connection):
    held, done = threading.Event(), threading.Event()

    def hold():
        with connection.exclusive():
            held.set()
            done.wait(60)

    holder = threading.Thread(target=hold)
    holder.start()
    held.wait()
    with interrupted_at(connection, "Blocked"):
        graph.load_text("p(a).", name="first")
    assert connection.holds_lock
    done.set()
    holder.join()

    graph.load_text("p(b).", name="second")
    assert graph.query("p(X)").rows == [{"X": "b"}]


def test_a_program_keeps_its_own_handler(connection):
    def own(*_):
        pass

    before = signal.signal(signal.SIGINT, own)
    during = connection.transaction(lambda _: signal.getsignal(signal.SIGINT))
    assert (during, signal.signal(signal.SIGINT, before)) == (own, own)
