"""The board and the threads, cut into pages so that a commit's cost does not grow."""

from turning_git.record.format.layout import numbered
from turning_git.record.format.pages import Read

_MOST_MARKDOWN_BYTES = 16 << 10
_OLDER = b"[Older entries]("


def with_entry(read: Read, path: str, title: str, seq: int, entry: str) -> dict[str, bytes]:
    heading = f"# {title}\n".encode()
    page = read(path) or heading
    if len(page) < _MOST_MARKDOWN_BYTES:
        return {path: page + f"\n{entry}\n".encode()}
    folder, slash, name = path.rpartition("/")
    sealed = f"{name.removesuffix('.md')}/{numbered(seq - 1)}.md"
    link = heading + b"\n" + _OLDER
    if page.startswith(link):  # it moves down, so its own link must climb
        page = link + b"../" * sealed.count("/") + page[len(link) :]
    return {f"{folder}{slash}{sealed}": page, path: link + f"{sealed})\n\n{entry}\n".encode()}
