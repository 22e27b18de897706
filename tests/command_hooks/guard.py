#!/usr/bin/env python3
"""A PreToolUse hook that knows nothing but Claude Code's documented format."""

import json
import sys

event = json.load(sys.stdin)
arguments = event["tool_input"]

if event["tool_name"] == "Bash" and arguments["command"].startswith("rm "):
    print("Move it to the trash instead.", file=sys.stderr)
    sys.exit(2)

if event["tool_name"] in ("Edit", "Write") and arguments["file_path"].endswith("/.env"):
    decision = {
        "hookEventName": event["hook_event_name"],
        "permissionDecision": "deny",
        "permissionDecisionReason": "That file holds secrets.",
    }
    json.dump({"hookSpecificOutput": decision}, sys.stdout)
