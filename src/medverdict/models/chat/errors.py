"""Why a chat model gave no answer."""

from medverdict.domain.errors import ModelError


class ChatError(ModelError):
    code = "chat_unavailable"


class UnreachableError(ChatError):
    """Another prompt would fare no better: the server is down, hangs, or refuses the key."""


class UnusableReplyError(ChatError):
    code = "chat_reply_unusable"


class PromptTooLongError(ChatError):
    code = "chat_prompt_too_long"


class RejectedError(Exception):
    """What is wrong with a reply, as a phrase. The model is told, and asked again."""
