"""docker-compose.yml as Compose itself reads it, and the secrets that it is given."""

import re
import stat
import subprocess

import pytest

from deploy.check.deployment import services_in
from deploy.services import LOOPBACK, REPOSITORY
from tests.deploy.home import PORTS, SECRETS, Home
from tests.servers import require
from viewcone.shared.plans.requests import QUEUES


def test_secrets_are_new_private_and_written_once(home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("other")
    secrets = {each[name] for each in (home, Home(folder)) for name in SECRETS}
    assert len(secrets) == 2 * len(SECRETS)
    assert all(re.fullmatch("[0-9a-f]{48}", secret) for secret in secrets)

    before = home.env_file.read_text()
    home.write_env()
    assert home.env_file.read_text() == before

    home.env_file.unlink()
    done = home.write_env()
    assert stat.S_IMODE(home.env_file.stat().st_mode) == 0o600
    assert not home.leaks_in((done.stdout + done.stderr).decode())


def test_git_ignores_secrets_and_data():
    if not (REPOSITORY / ".git").exists():
        pytest.skip("this is not a git checkout")
    paths = [".env", ".cluster/redis.log"]
    ignored = subprocess.check_output(["git", "check-ignore", *paths], cwd=REPOSITORY, text=True)
    assert ignored.split() == paths


def test_only_loopback_is_published_and_workers_can_be_scaled(home):
    containers = home.containers()
    published = [port for each in containers.values() for port in each.get("ports", [])]
    expected = {(LOOPBACK, home[name]) for name in PORTS}
    assert {(port["host_ip"], port["published"]) for port in published} == expected
    for queue in QUEUES:
        assert containers[queue]["command"] == ["viewcone", "worker", "--queues", queue]
        assert not containers[queue].keys() & {"ports", "container_name", "hostname"}


def test_containers_reach_the_servers_by_name_even_from_a_shell_that_points_at_loopback(home):
    containers = home.containers(**home.viewcone().variables)
    for name in (*QUEUES, "serve"):
        environment = containers[name]["environment"]
        assert environment["VIEWCONE_BROKER"].endswith(f"@redis:{home['REDIS_PORT']}/0")
        assert environment["AWS_ENDPOINT_URL"] == f"http://minio:{home['MINIO_PORT']}"


def test_the_single_container_is_as_confined_as_the_clusters(home):
    require("docker-compose")
    [alone] = services_in(REPOSITORY / "deploy" / "alone.yml", home.folder).values()
    serve = home.containers()["serve"]
    for rule in ("cap_drop", "security_opt", "read_only", "tmpfs", "init", "restart"):
        assert alone[rule] == serve[rule]
    assert [port["host_ip"] for port in alone["ports"]] == [LOOPBACK]
    [volume] = alone["volumes"]
    assert alone["environment"]["VIEWCONE_STORE"].startswith(volume["target"] + "/")


def test_make_cluster_runs_what_compose_would(home):
    home["VIEWCONE_JOB_DAYS"] = 3
    containers, services = home.containers(BARE_ADDRESS=LOOPBACK), home.services
    assert containers.keys() == services.keys()
    for name, service in services.items():
        assert containers[name]["command"] == service.command
        assert containers[name]["healthcheck"]["test"] == ["CMD", *service.health_check]
        assert containers[name]["environment"] == service.environment
    assert services["train"].environment["VIEWCONE_JOB_DAYS"] == "3"


@pytest.mark.parametrize("secret", SECRETS)
def test_nothing_starts_with_an_empty_secret(home, secret):
    home[secret] = ""
    cluster = home.start_cluster()
    assert cluster.communicate()[0] == f"error: {secret} is not set in .env\n"
    assert cluster.returncode == 1
    refusal = home.compose_config()
    assert refusal.returncode != 0
    assert secret in refusal.stderr
