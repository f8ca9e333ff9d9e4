import subprocess
import sys

from tests.api.serving import Served


def test_schemathesis_finds_no_server_error(trained, tmp_path):
    with Served(trained, tmp_path, VIEWCONE_PROCESSES="1") as server:
        done = subprocess.run(
            [
                *(
                    sys.executable,
                    "-m",
                    "schemathesis.cli",
                    "run",
                    f"{server.address}/openapi.json",
                ),
                *("--header", f"Authorization: Bearer {server.admin.key}"),
                *("--checks", "not_a_server_error,response_schema_conformance"),
                *("--phases", "coverage,fuzzing", "--max-examples", "8", "--seed", "0"),
                *("--request-timeout", "120", "--suppress-health-check", "all"),
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "POST /v1/images:annotate 400" in server.log.read_text()
    assert "Traceback" not in server.log.read_text()
