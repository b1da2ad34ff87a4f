"""Slack's error codes as failures that name their cure."""

from slack_sdk.errors import SlackApiError

from store.errors import DecidedError, NotFound, Paused, TryAgain

_PASSING = ("fatal_error", "internal_error", "invalid_cursor", "request_timeout", "service_unavailable")
_BAD_TOKEN = (
    "account_inactive",
    "invalid_auth",
    "not_allowed_token_type",
    "not_authed",
    "token_expired",
    "token_revoked",
)


def explain(error: SlackApiError) -> DecidedError:
    response = error.response
    status, code = response.status_code, response.get("error")
    if status == 429:
        wait = {name.lower(): str(value) for name, value in response.headers.items()}.get("retry-after", "")
        return Paused("Slack is limiting requests. Try again shortly.", float(wait) if wait.isdecimal() else 60)
    if status >= 500 or code in _PASSING:
        return TryAgain("Slack had a passing fault. Try again shortly.")
    # For a body that is not JSON, the SDK writes a sentence.
    if status != 200 or not (code and isinstance(code, str)) or " " in code:
        return DecidedError(f"The answer (HTTP {status}) was not Slack's. Check SLACK_API_URL and any proxy.")
    return _refusal(code, response.get("needed"))


def _refusal(code: str, needed_scope: str | None) -> DecidedError:
    if code in _BAD_TOKEN:
        return DecidedError(f"Slack refused the token ({code}). Set SLACK_BOT_TOKEN to the app's Bot User OAuth Token.")
    match code:
        case "missing_scope":
            return DecidedError(f"The Slack app lacks the scope {needed_scope}. Add it, then reinstall the app.")
        # To a bot outside it, a private channel does not exist.
        case "not_in_channel" | "channel_not_found":
            return NotFound("The bot is not in that channel. Type `/invite @decided` there, then try again.")
        case "is_archived":
            return NotFound("That channel is archived. Unarchive it, then try again.")
        case "expired_trigger_id":
            return TryAgain("The form took too long to open. Try again.")
        case "thread_not_found" | "message_not_found":
            return NotFound("Slack has no such message. Check the link, and that the message was not deleted.")
        case "user_not_found" | "user_not_visible":
            return NotFound("Slack does not show that user to the bot. Check the user's id.")
    return DecidedError(f"Slack refused the request ({code}). Look that code up at docs.slack.dev.")
