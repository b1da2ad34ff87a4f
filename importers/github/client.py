"""GitHub's REST API: pages, rate limits, and failures in words that a person can act on."""

import math
import re
from collections.abc import Iterator
from functools import cache
from time import sleep, time
from typing import Any, TypeVar

import httpx2
from pydantic import TypeAdapter, ValidationError

from store.errors import DecidedError, Paused, TryAgain

TIMEOUT = 30
LONGEST_SLEEP = 90  # Seconds. A longer wait goes back to the queue, and holds up nobody.
SLEEPS = 3  # For one request.

Reply = TypeVar("Reply")


class BadSettings(DecidedError):
    stops_all = True


class Refused(DecidedError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class GitHub:
    def __init__(self, api_url: str, token: str | None) -> None:
        self._token = (token or "").strip()
        if not re.fullmatch(r"[!-~]*", self._token):
            raise BadSettings("GITHUB_TOKEN holds a space or a character that no token has. Copy it again.")
        self.has_token = bool(self._token)
        self._root = _root(api_url)
        # Later versions drop merge_commit_sha.
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        self._http = httpx2.Client(
            base_url=self._root,
            headers=headers | ({"Authorization": f"Bearer {self._token}"} if self._token else {}),
            timeout=TIMEOUT,
            follow_redirects=True,
            event_hooks={"request": [self._stay_on_host]},
        )

    def close(self) -> None:
        self._http.close()

    def get(self, shape: type[Reply], path: str, **query: str) -> Reply:
        reply: Reply = _parsed(shape, self._request(httpx2.URL(path, params=query)))
        return reply

    def each(self, shape: type[Reply], path: str, **query: str) -> Iterator[Reply]:
        """A page is fetched only when it is reached."""
        url, seen = httpx2.URL(path, params={**query, "per_page": "100"}), set()
        while url not in seen:
            seen.add(url)
            response = self._request(url)
            yield from _parsed(list[shape], response)  # type: ignore[valid-type]
            if "next" not in response.links:
                return
            url = response.url.join(response.links["next"]["url"])
        raise TryAgain("GitHub's pages lead in a circle. Try again later.")

    def _stay_on_host(self, request: httpx2.Request) -> None:
        """Runs before every request, also one that a redirect or a Link header asks for."""
        if (request.url.scheme, request.url.netloc) != (self._root.scheme, self._root.netloc):
            raise DecidedError(
                f"GitHub pointed to another address, {request.url.scheme}://{request.url.netloc.decode()}, "
                "which was not followed. If that is your server, set GITHUB_API_URL to its API."
            )

    def _request(self, url: httpx2.URL) -> httpx2.Response:
        slept = 0
        while (wait := _rate_limit_wait(response := self._send(url))) is not None:
            if wait > LONGEST_SLEEP or slept == SLEEPS:
                cure = "Run it again then" if self._token else "Set GITHUB_TOKEN for a higher one, or run it again then"
                minutes = math.ceil(wait / 60)
                raise Paused(f"GitHub's rate limit is used up for {minutes} min. {cure}: it resumes by itself.", wait)
            sleep(wait)
            slept += 1
        if not response.is_success:
            raise self._failure(response)
        return response

    def _send(self, url: httpx2.URL) -> httpx2.Response:
        try:
            return self._http.get(url)
        except httpx2.RequestError as error:
            cause = f"GitHub did not answer at {self._root.host} ({type(error).__name__})"
            raise TryAgain(f"{cause}. Check the network and GITHUB_API_URL, then try again.") from error

    def _failure(self, response: httpx2.Response) -> DecidedError:
        status = response.status_code
        if status >= 500 or status == 408:
            return TryAgain(f"GitHub is failing (HTTP {status}). Try again later.")
        if status == 401:
            cause = "GitHub refused the token, which is wrong or has expired" if self._token else "GitHub wants a token"
            return BadSettings(f"{cause}. Set GITHUB_TOKEN to a valid one.")
        if "x-github-sso" in response.headers:
            cure = "Authorise GITHUB_TOKEN for the organisation's single sign-on."
        elif status in (403, 404):
            cure = "Set GITHUB_TOKEN to a token that may read the repository's contents, issues and pull requests."
        else:
            cure = "Check that it opens on GitHub, and check GITHUB_API_URL."
        return Refused(f"GitHub refused {response.url.path} (HTTP {status}). {cure}", status)


def _root(api_url: str) -> httpx2.URL:
    wrong = BadSettings("GITHUB_API_URL is not a web address. Write it like https://HOST/api/v3, or unset it.")
    try:
        root = httpx2.URL(api_url.strip())
    except httpx2.InvalidURL as error:
        raise wrong from error
    if root.scheme not in ("http", "https") or not root.host:
        raise wrong
    return root


def _rate_limit_wait(response: httpx2.Response) -> float | None:
    """Both kinds of limit answer 403 or 429, and so does a plain refusal answer 403."""
    if response.status_code not in (403, 429):
        return None
    after, reset = response.headers.get("retry-after", ""), response.headers.get("x-ratelimit-reset", "")
    if after.isdecimal():
        return int(after)
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time(), 0) + 1
    return 60 if response.status_code == 429 or "rate limit" in response.text.lower() else None


_adapter = cache(TypeAdapter[Any])


def _parsed(shape: Any, response: httpx2.Response) -> Any:
    try:
        return _adapter(shape).validate_json(response.content)
    except ValidationError:
        # Not chained, since pydantic's message quotes the reply.
        raise TryAgain(
            f"The answer to {response.url.path} is not GitHub's API. Try again, or check GITHUB_API_URL "
            "(on Enterprise Server it ends with /api/v3)."
        ) from None
