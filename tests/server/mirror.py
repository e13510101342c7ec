"""A schemathesis hook: each request also goes to a second server, and its status is noted.

`MIRROR` maps the first server's address, and the id of its debate, to the second's.
"""

import json
import os
from pathlib import Path

import requests
import schemathesis

_session = requests.Session()
_session.trust_env = False


@schemathesis.hook
def after_call(context, case, response):
    request = response.request.copy()
    for ours, theirs in json.loads(os.environ["MIRROR"]).items():
        request.url = request.url.replace(ours, theirs)
    status = _session.send(request, allow_redirects=False).status_code
    with Path("mirrored.jsonl").open("a") as log:
        print(json.dumps([status, request.method, request.url]), file=log)
