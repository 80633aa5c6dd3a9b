"""schemathesis against the server's own OpenAPI document. EXAMPLES is how many it makes for each route."""
import os
import subprocess
import sys
from pathlib import Path

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"


def test_no_request_gets_a_500_or_a_reply_outside_the_schema(demo, tmp_path: Path) -> None:
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{demo.url}/api/openapi.json", "--checks", CHECKS]
    flags = ["--header", f"Authorization: Bearer {demo.token}", "--max-examples", os.environ.get("EXAMPLES", "5"), "--seed", "1"]
    assert subprocess.run([*command, *flags, "--phases", "coverage,fuzzing"], cwd=tmp_path, check=False).returncode == 0
