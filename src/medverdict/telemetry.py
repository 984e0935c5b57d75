"""Node logs and events, written to LangGraph's stream. This module knows no store."""

import functools
import logging
import time
import traceback
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Any, TypeVar, cast

from langchain_core.runnables import RunnableConfig
from langgraph.config import get_config, get_stream_writer

from medverdict.domain.errors import describe_error
from medverdict.domain.events import BaseEvent, NodeLog
from medverdict.models.chat.ledger import Account, Ledger

_LEDGER = "medverdict_ledger"

Node = TypeVar("Node", bound=Callable[..., Awaitable[Any]])


def emit(event: BaseEvent | NodeLog) -> None:
    """Send an event to whoever streams the graph that is running."""
    get_stream_writer()(event)


def keeping(ledger: Ledger) -> RunnableConfig:
    """The config of a graph whose nodes write their chat usage and fallbacks into `ledger`."""
    return {"configurable": {_LEDGER: ledger}}


def log_unexpected(logger: logging.Logger, error: Exception) -> None:
    """Log where a bug struck. The exception's text is left out: it may hold a key."""
    logger.error(
        "Unexpected %s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
    )


def log_node(stage: str) -> Callable[[Node], Node]:
    """Log each execution of an async node, failures too, under the function's name."""

    def decorate(node: Node) -> Node:
        @functools.wraps(node)
        async def logged(state: Any) -> Any:
            subclaim = state.get("subclaim")
            log = NodeLog(
                node_name=node.__name__,
                stage=stage,
                subclaim=subclaim.id if subclaim else None,
                timestamp=datetime.now(UTC),
                duration_ms=0,
            )
            started = time.perf_counter()
            run = get_config().get("configurable", {}).get(_LEDGER) or Ledger()
            account = Account(run)
            try:
                with account.opened():
                    log.output = await node(state)
                return log.output
            except Exception as error:
                log.error = describe_error(error)
                raise
            finally:
                log.duration_ms = round((time.perf_counter() - started) * 1000, 2)
                log.usage = account.usage
                emit(log)

        return cast(Node, logged)

    return decorate
