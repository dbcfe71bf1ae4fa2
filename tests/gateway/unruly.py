"""A stdio server that starts at once, misbehaves on request, and ignores every polite way to stop it."""

import json
import os
import signal
import sys
import time

signal.signal(signal.SIGTERM, signal.SIG_IGN)
print("A banner, which is not JSON.", flush=True)
for line in sys.stdin:
    request = json.loads(line)
    name = request.get("params", {}).get("name")
    if request["method"] == "initialize":
        result = {"protocolVersion": "2024-11-05"}
    elif request["method"] == "tools/list":
        result = {"tools": [{"name": each} for each in ("about", "die", "hang", "nan")]}
    elif name == "about":
        result = {"content": [], "structuredContent": {"pid": os.getpid(), "env": dict(os.environ)}}
    elif name == "nan":
        result = {"content": [], "structuredContent": {"paid": float("nan")}}
    elif name == "die":
        print(request, file=sys.stderr, flush=True)
        os._exit(1)
    else:
        continue
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
time.sleep(60)
