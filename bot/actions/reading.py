"""The reads that a command makes alike of its own store and, through the JSON routes, of the team's server."""

from dataclasses import dataclass
from typing import Protocol

from bot.actions.governing import Files
from bot.actions.searching import ask
from bot.settings import Settings
from store.access import Viewer
from store.domain import Answer, Event, Record
from store.filters import Filters
from store.governing import governing
from store.history import history
from store.records import find_record, list_records


class Reader(Protocol):
    def ask(self, question: str, filters: Filters, limit: int) -> Answer: ...

    def why(self, files: Files, project: str | None, limit: int) -> list[Record]: ...

    def show(self, record_id: str) -> tuple[Record, list[Event]]: ...

    def records(self, filters: Filters, limit: int | None, offset: int = 0) -> list[Record]: ...


@dataclass(frozen=True)
class StoreReader:
    settings: Settings
    viewer: Viewer

    def ask(self, question: str, filters: Filters, limit: int) -> Answer:
        return ask(self.settings, self.viewer, question, filters, limit)

    def why(self, files: Files, project: str | None, limit: int) -> list[Record]:
        return governing(self.viewer, files.paths, repository=files.repository, project=project, limit=limit)

    def show(self, record_id: str) -> tuple[Record, list[Event]]:
        return find_record(self.viewer, record_id), history(self.viewer, record_id)

    def records(self, filters: Filters, limit: int | None, offset: int = 0) -> list[Record]:
        return list_records(self.viewer, filters, limit, offset)
