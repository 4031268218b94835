"""A production installation behind PgBouncer, which gives each transaction whichever session is free."""

import os

import psycopg
import pytest

from scenes.needs import program
from scenes.services import PgBouncer, wait_until
from tests.smoke import import_answers, vote_and_rank

LOCKS = """
    SELECT count(*) FROM pg_locks JOIN pg_database ON database = pg_database.oid
    WHERE locktype = 'advisory' AND datname = current_database()"""


@pytest.mark.long_journey
@pytest.mark.skipif("PALATE_TEST_DATABASE_URL" not in os.environ, reason="runs under `make test-postgres`")
def test_palate_migrates_ranks_and_restores_through_a_transaction_pooler(palate):
    with PgBouncer(program("pgbouncer", "/usr/sbin/pgbouncer"), palate.env["DATABASE_URL"]) as pooler:
        palate.env |= {"DATABASE_URL": pooler.url, "PALATE_PREPARE": "off"}
        racers = [palate.start(name, "adduser", f"{name}@example.org") for name in ("one", "other")]
        assert [racer.wait(300) for racer in racers] == [0, 0]
        with psycopg.connect(pooler.url) as database:
            assert database.execute(LOCKS).fetchone() == (0,)

        token = import_answers(palate)
        palate.start("web", "serve", "--port", palate.port, "--one-worker")  # Loads the code once for all three roles.
        wait_until(lambda: palate.request("GET", "/healthz")[0] == 200, seconds=120, what="the web server")
        assert vote_and_rank(palate, token) == ["long", "short"]
        palate.stop()
        palate.run("backup", "backup")
        assert "People: 3." in palate.run("restore", "backup", "--yes").stdout
