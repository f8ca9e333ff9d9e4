import pytest
import redis

from tests.servers import RedisServer, require


def test_a_missing_program_is_skipped_by_name(monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    with pytest.raises(pytest.skip.Exception, match="absent-server"):
        require("absent-server")


def test_a_missing_program_fails_in_ci(monkeypatch):
    monkeypatch.setenv("CI", "true")
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as outcome:
        require("absent-server")
    assert outcome.type is pytest.fail.Exception


def test_redis_forgets_only_when_restarted_empty(tmp_path):
    with RedisServer(tmp_path) as server:
        redis.Redis.from_url(server.url).set("message", "kept")
        server.kill()
        server.start()
        assert redis.Redis.from_url(server.url).get("message") == b"kept"
        server.restart_empty()
        assert redis.Redis.from_url(server.url).get("message") is None
