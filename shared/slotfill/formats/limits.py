"""How large an input may be. Whatever is larger is refused by name."""

MB = 1_000_000

DOCUMENT_CHARACTERS = 20 * MB  # of one document, and of one line of a file of many
WHOLE_FILE_BYTES = 200 * MB  # of a file that cannot be streamed, such as a PDF or a list of queries
UNPACKED_BYTES = 500 * MB  # what any compressed file may unpack to...
UNPACKED_RATIO = 200  # ...or this many times its own size, if that is more
NESTING = 4  # archives and attachments within one another
NAME_CHARACTERS = 200  # of a query's name, alias or id
ID_CHARACTERS = 2000  # of a document's id, and of a query's context
ALIASES = 100
QUERIES = 1_000_000
SCHEMA_BYTES = MB


def too_long() -> str:
    return f"is longer than the limit of {DOCUMENT_CHARACTERS:,} characters"
