import sqlite3
from contextlib import closing
from queue import Empty

import pytest
from kombu import Connection

from jobs.embedded import Transport

pytestmark = pytest.mark.filterwarnings("ignore:The ``noload`` loader")  # In kombu.


@pytest.fixture
def file(tmp_path):
    return tmp_path / "elsewhere.sqlite3"


@pytest.fixture
def channel(file):
    with Connection(f"sqla+sqlite:///{file}", transport=Transport) as connection:
        connection.default_channel._put("bulk", {"job": 1})
        yield connection.default_channel
        connection.default_channel._reader.close()


def test_a_message_comes_once_and_only_from_its_own_queue(channel):
    with pytest.raises(Empty):
        channel._get("live")
    assert channel._get("bulk") == {"job": 1}
    with pytest.raises(Empty):
        channel._get("bulk")


def test_looking_at_an_empty_queue_needs_no_write_lock(channel, file):
    with closing(sqlite3.connect(file)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        with pytest.raises(Empty):
            channel._get("live")


def test_a_closed_channel_gives_its_connection_back(file):
    with Connection(f"sqla+sqlite:///{file}", transport=Transport) as connection:
        channel = connection.default_channel
        channel.queue_declare("bulk")
        pool = channel.session.get_bind().pool
        assert pool.checkedout() == 1
    assert pool.checkedout() == 0
