"""The named-entity recogniser: a small encoder that tags each word."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from torch import Tensor, nn

from slotfill.core.passages import NAME_TAGS, TAGGED_TYPES, Name, Sentence
from slotfill.core.places import level_of
from slotfill.neural.encoder import WIDTH, Encoder
from slotfill.neural.pieces import Pieces
from slotfill.neural.runtime import infer

FILE = "names.safetensors"


class Recogniser(nn.Module):
    def __init__(self, layers: int) -> None:
        super().__init__()
        self.encoder = Encoder(layers)
        self.tag = nn.Linear(WIDTH, NAME_TAGS)

    def forward(self, sequences: Sequence[Pieces]) -> Tensor:
        """Logits of each word's tag, numbered as in `Sentence.name_tags`."""
        return self.tag(self.encoder.words(sequences))

    def recognise(self, sentences: Sequence[Sentence]) -> list[tuple[Name, ...]]:
        def predict(batch: list[Pieces]) -> list[tuple[Name, ...]]:
            tags = iter(self(batch).argmax(1).tolist())
            return [names_of(islice(tags, len(sequence.heads))) for sequence in batch]

        sequences = [Pieces.of([sentence]) for sentence in sentences]
        found = infer(predict, sequences, [len(sequence.ids) for sequence in sequences], self)
        return [
            _with_campuses(sentence, _without_loose_ends(sentence, names)) for sentence, names in zip(sentences, found)
        ]


def _without_loose_ends(sentence: Sentence, names: Iterable[Name]) -> Iterator[Name]:
    """A name may run on into the small words after it: "Norvik Marine and the"."""
    for name in names:
        stop = name.stop
        while stop > name.first and sentence.words[stop - 1] in ("and", "the", "of"):
            stop -= 1
        if stop > name.first:
            yield Name(name.first, stop, name.type)


def _with_campuses(sentence: Sentence, names: Iterable[Name]) -> tuple[Name, ...]:
    """A state's university and the town after it are one name, of one campus: "University of Ohio, Elmford"."""
    joined: list[Name] = []
    for name in names:
        last = joined[-1] if joined else name
        if (
            sentence.words[last.first : last.first + 2] == ("University", "of")
            and name.type == "LOC"
            and sentence.words[last.stop : name.first] in ((",",), ("at",))
            and level_of(sentence.clean(last.first + 2, last.stop)) == "province"
            and not level_of(sentence.clean(name.first, name.stop))
        ):
            joined[-1] = Name(last.first, name.stop, "ORG")
        else:
            joined.append(name)
    return tuple(joined)


def names_of(tags: Iterable[int]) -> tuple[Name, ...]:
    """Tags back into names. A word that continues a name joins it, whatever type it was given."""
    names: list[Name] = []
    for index, tag in enumerate(tags):
        if tag and tag % 2 == 0 and names and names[-1].stop == index:
            names[-1] = Name(names[-1].first, index + 1, names[-1].type)
        elif tag:
            names.append(Name(index, index + 1, TAGGED_TYPES[(tag - 1) // 2]))
    return tuple(names)
