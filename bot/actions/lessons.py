"""What an agent learns about a project, from the first correction to the instructions file."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from bot.actions.capture import Origin, add
from bot.actions.workplace import Workplace
from bot.settings import Settings
from exporters.instructions import write_instructions
from importers.notes.tagger import sensitivity_of
from importers.typed import headline
from store import lesson_rules as rules
from store.access import Viewer
from store.cursors import cursor, set_cursor
from store.database import write_lock
from store.domain import Draft, Kind
from store.lesson_rules import Item
from store.lessons import active_items, find_item, recent_connections, remove_item, save_item, start_item
from store.records import is_known
from store.secrets import mask

NEW_LESSONS = "lessons"


@dataclass(frozen=True)
class Learning:
    settings: Settings
    viewer: Viewer
    place: Workplace

    def record_lesson(self, text: str, scope: str) -> Item:
        with write_lock():
            active = active_items(self.viewer, self.place.project)
            if earlier := rules.recurring(mask(text), scope, active):
                return self._save(replace(earlier, recurrences=earlier.recurrences + 1))
            item = self.keep(text, Kind.LESSON, scope)
            set_cursor(NEW_LESSONS, count := (cursor(NEW_LESSONS) or 0) + 1)
        if rules.consolidation_is_due(count, sum(each.kind is Kind.LESSON for each in active) + 1):
            self.consolidate()
        return item

    def keep(self, text: str, kind: Kind, scope: str) -> Item:
        draft = Draft(title=headline(text), decision=text.strip(), kind=kind, files=(scope,))
        origin = Origin("agent", self.place.project, sensitivity_of(text))
        with write_lock():
            record = add(self.settings, self.viewer, draft, origin)
            start_item(
                record.id, rules.LESSON_START if kind is Kind.LESSON else rules.KNOWLEDGE_START, datetime.now(UTC)
            )
            return find_item(Viewer("", cleared=frozenset({record.sensitivity})), record.id)

    def note_given(self, ids: Collection[str], connection: int) -> None:
        if active_items(self.viewer, None, ids):  # Most answers hold only decisions, and need no lock.
            with write_lock():
                for item in active_items(self.viewer, None, ids):
                    save_item(rules.given(item, connection))

    def mark_useful(self, record_id: str) -> Item:
        with write_lock():
            return self._save(rules.moved(find_item(self.viewer, record_id), rules.USEFUL))

    def forget(self, record_id: str) -> None:
        self.viewer.must_write()
        remove_item(find_item(self.viewer, record_id))
        self.write_instructions()

    def consolidate(self) -> dict[str, int]:
        """Gives how many items met each fate."""
        with write_lock():
            before = {item.id: item for item in active_items(self.viewer, self.place.project)}
            after = rules.consolidated(list(before.values()), recent_connections(self.place.project), datetime.now(UTC))
            for merged in before.keys() - {item.id for item in after}:
                remove_item(before[merged])
            changed = [self._save(item) for item in after if item != before[item.id]]
        self.graduate()
        return {
            "merged": len(before) - len(after),
            "promoted": sum(item.kind != before[item.id].kind for item in changed),
            "decayed": sum(item.confidence < before[item.id].confidence for item in changed),
            "archived": sum(item.archived for item in changed),
        }

    def graduate(self) -> list[Item]:
        with write_lock():
            for item in active_items(self.viewer, self.place.project):
                if rules.graduates(item) and not item.graduated:
                    self._save(replace(item, graduated=True))
            return self.write_instructions()

    def write_instructions(self) -> list[Item]:
        """A server has no working directory, and writes nothing."""
        items = [
            item for item in active_items(Viewer(""), self.place.project) if item.graduated and rules.graduates(item)
        ]
        if path := self.instructions_file:
            with write_lock():
                write_instructions(path, items, is_known)
        return items

    @property
    def instructions_file(self) -> Path | None:
        return self.place.root and self.place.root / self.settings.instructions_file.expanduser()

    def _save(self, item: Item) -> Item:
        self.viewer.must_write()
        save_item(item)
        return item
