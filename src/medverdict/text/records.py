"""A paper's metadata as a sentence that can be quoted."""

from medverdict.domain.documents import Document, Section

_MOST_AUTHORS = 6


def with_record(document: Document) -> Document:
    """The document with a section, "Record", that says who published it, where and when."""
    authors = ", ".join(document.authors[:_MOST_AUTHORS]).rstrip(".")
    if len(document.authors) > _MOST_AUTHORS:
        authors += " and others"
    facts = [
        authors and f"by {authors}",
        document.journal and f"in {document.journal.rstrip('.')}",
        document.year and f"in {document.year}",
    ]
    if not any(facts):
        return document
    name = f"The study “{document.title.rstrip('.')}”" if document.title else "This study"
    text = f"{name} was published {' '.join(fact for fact in facts if fact)}."
    record = Section(name="Record", text=" ".join(text.split()))
    return document.model_copy(update={"sections": [*document.sections, record]})
