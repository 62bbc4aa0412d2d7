"""The log, on standard error: a JSON object per line, or plain text on a terminal."""

import logging
import sys
from datetime import UTC, datetime
from typing import Any

import orjson


class Formatter(logging.Formatter):
    """A record's `facts`, given as `extra={"facts": {…}}`, become members of its object."""

    def format(self, record: logging.LogRecord) -> str:
        facts: dict[str, object] = getattr(record, "facts", {})
        if sys.stderr.isatty():
            return " ".join([super().format(record), *(f"{name}={value}" for name, value in facts.items())])
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage().encode(errors="replace").decode(),
            **facts,
        }
        if record.exc_info:
            line["error"] = self.formatException(record.exc_info).encode(errors="replace").decode()
        return orjson.dumps(line).decode()


CONFIG: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"default": {"()": Formatter, "fmt": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"default": {"class": "logging.StreamHandler", "formatter": "default"}},
    "root": {"handlers": ["default"], "level": "WARNING"},
    "loggers": {"app": {"level": "INFO"}},
}
