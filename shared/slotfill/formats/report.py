"""Results as one self-contained web page. The answers go in as JSON, and the script shows them only as text."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import Template
from typing import Any

from slotfill.core.records import Answer, Fill
from slotfill.formats.quotes import cautions, marked, plain

MOST_QUOTES = 20  # for one value

_PAGE = Path(__file__).with_name("page")


def report(answers: Iterable[Answer]) -> Iterator[str]:
    page, style, script = ((_PAGE / f"report.{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js"))
    opening, closing = page.split("$answers")
    yield Template(opening).substitute(style=style, script_hash=_digest(script), style_hash=_digest(style))
    for index, answer in enumerate(answers):
        data = json.dumps(_entity(answer), ensure_ascii=False, separators=(",", ":"))
        yield ("," if index else "") + data.replace("<", "\\u003c") + "\n"  # so that no text can close the element
    yield Template(closing).substitute(script=script)


def _digest(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _entity(answer: Answer) -> dict[str, Any]:
    query = answer.query
    return {
        "id": plain(query.id),
        "name": plain(query.name),
        "type": query.type,
        "status": answer.status,
        "documents": answer.named,
        "notes": cautions(answer),
        "fills": [{"slot": f.slot, **_value(f), "rivals": list(map(_value, f.rivals))} for f in answer.fills],
    }


def _value(fill: Fill) -> dict[str, Any]:
    return {
        "value": plain(fill.value),
        "confidence": round(fill.confidence, 4),
        "documents": len({evidence.doc for evidence in fill.evidence}),
        "quotes": [
            {"doc": plain(e.doc), "date": e.date, "start": e.start, "end": e.end, "pieces": marked(e)}
            for e in fill.evidence[:MOST_QUOTES]
        ],
        "more": max(0, len(fill.evidence) - MOST_QUOTES),
    }
