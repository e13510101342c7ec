import json
import os
import subprocess
import sys
from pathlib import Path

from tests.server.servers import OWNER


async def test_schemathesis_finds_no_500_and_no_reply_outside_the_document(
    serve, own, index, cluster, tmp_path
):
    """Making up the requests is the dear part, so each goes to a server on either database."""
    server, twin = (
        serve(database_url=url, index_url=index.url, queue_size=999)
        for url in (None, cluster.new_database())
    )
    debate = await own(server).debate()
    mirror = json.dumps({server.url: twin.url, debate: await own(twin).debate()})
    hooks = {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("mirror.py")), "MIRROR": mirror}
    # Most ids name a real debate, so that the routes are tried beyond their 404.
    (tmp_path / "schemathesis.toml").write_text(
        f'[dictionaries.ids]\nvalues = ["{debate}"]\n'
        '[parameters]\n"body.package" = "demo"\n'
        '"path.id" = { dictionary = "ids", probability = 0.7 }\n'
    )
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    options = f"--checks {checks} --phases coverage,fuzzing --max-examples 15 --seed 1".split()
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    header = ["--header", f"Authorization: {OWNER['Authorization']}"]
    run = subprocess.run(
        [*command, *options, *header],
        cwd=tmp_path,
        env=os.environ | hooks,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    paths = (await own(server).json("/openapi.json"))["paths"]
    assert f"Tested: {sum(map(len, paths.values()))}" in run.stdout, run.stdout
    mirrored = [*map(json.loads, (tmp_path / "mirrored.jsonl").read_text().splitlines())]
    assert [reply for reply in mirrored if reply[0] >= 500] == []
    assert {200, 201, 204, 404, 422} <= {status for status, *_ in mirrored}
