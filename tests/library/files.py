"""Small files of each kind, written for the tests. The drugs in them are invented."""

import gzip
import json


def jsonl(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def article(pmid, text, *, types=("Journal Article",), links="", year=2020):
    kinds = "".join(f"<PublicationType>{name}</PublicationType>" for name in types)
    return f"""<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article>
<Journal><JournalIssue><PubDate><Year>{year}</Year></PubDate></JournalIssue></Journal>
<ArticleTitle>Paper {pmid}</ArticleTitle><Abstract><AbstractText>{text}</AbstractText></Abstract>
<PublicationTypeList>{kinds}</PublicationTypeList></Article>
<CommentsCorrectionsList>{links}</CommentsCorrectionsList></MedlineCitation></PubmedArticle>"""


def pubmed_file(path, *articles, deleted=()):
    pmids = "".join(f"<PMID>{pmid}</PMID>" for pmid in deleted)
    body = "\n".join(articles) + (f"<DeleteCitation>{pmids}</DeleteCitation>" if deleted else "")
    data = f'<?xml version="1.0"?>\n<PubmedArticleSet>\n{body}\n</PubmedArticleSet>\n'.encode()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def text_at(x, y, *lines, size=10):
    """Lines of text from a point downwards. In a line, ^{...} is raised."""
    shown = []
    for line in lines:
        line = line.replace("(", r"\(").replace(")", r"\)")
        line = line.replace("^{", f") Tj /F {size * 0.65} Tf {size * 0.4} Ts (")
        shown.append("(" + line.replace("}", f") Tj /F {size} Tf 0 Ts (") + ") Tj T*")
    return f"BT /F {size} Tf {size * 1.2} TL {x} {y} Td {' '.join(shown)} ET\n"


def pdf(path, *pages):
    """A PDF whose pages hold the given drawing commands."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >>",
    ]
    for number, content in enumerate(pages):
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents {5 + 2 * number} 0 R "
            "/Resources << /Font << /F 3 0 R >> >> >>",
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        ]
    data, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        data += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    end = f"xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(data)}\n%%EOF\n"
    path.write_bytes((data + end).encode("cp1252"))
    return path
