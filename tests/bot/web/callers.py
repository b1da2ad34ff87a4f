"""Ways to call the running service."""

import httpx2

# Loading the certificate authorities takes longer than a test does, and nothing here uses TLS.
HTTP = httpx2.Client(verify=False, trust_env=False, timeout=60)


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"} if secret else {}


def get(url, secret=None, **headers):
    return HTTP.get(url, headers=bearer(secret) | headers)


def call_tool(url, secret, tool, headers=None, **arguments):
    """As plain HTTP, for what the SDK's client would hide: the status, or the lack of an answer."""
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    accept = {"Accept": "application/json, text/event-stream"}
    return HTTP.post(f"{url}/mcp", json=message, headers=bearer(secret) | accept | (headers or {}))


def token(cli, name="laptop", *flags):
    return cli("token", "create", name, *flags).stdout.strip()
