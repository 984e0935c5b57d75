import codecs
import gzip
import json
from datetime import datetime

import openpyxl
import pytest

from medverdict.domain.errors import BadInputError
from medverdict.formats.records import BadRecord
from medverdict.formats.tables import read_rows, safe_cell

FIRST = {"id": "1", "claim": "Café’s coffee, taken daily, helps."}
SECOND = {"id": "2", "claim": "Tea; it lowers 5 µg."}
CSV = 'id,claim\n1,"Café’s coffee, taken daily, helps."\n2,Tea; it lowers 5 µg.\n'
TSV = "id\tclaim\n1\tCafé’s coffee, taken daily, helps.\n2\tTea; it lowers 5 µg.\n"
SEMICOLONS = 'id;claim\n1;Café’s coffee, taken daily, helps.\n2;"Tea; it lowers 5 µg."\n'
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in (FIRST, SECOND))


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [row if isinstance(row, BadRecord) else row.fields for row in read_rows(path, ["id", "claim"])]

    return read


SAVED = {
    "clean.csv": CSV,
    "bom.csv": codecs.BOM_UTF8 + CSV.encode(),
    "utf16.csv": CSV.encode("utf-16"),
    "utf16-no-bom.csv": CSV.encode("utf-16-be"),
    "windows.csv": CSV.encode("cp1252"),
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "semicolons.csv": SEMICOLONS,
    "sep-line.csv": "sep=;\n" + SEMICOLONS,
    "UPPER.CSV": CSV.replace("id,claim", " ID , Claim "),
    "spaced.csv": CSV.replace("id,", "id, ").replace("1,", "1, "),
    "title.csv": "Claims to check, March\n\n" + CSV,
    "title-like-a-column.csv": "Claim\n" + CSV,
    "stray-nul.csv": CSV.replace("helps.", "helps.\0"),
    "fenced.csv": f"```csv\n{CSV}```\n",
    "fenced.jsonl": f"```json\n{JSONL}```",
    "blank-rows.csv": CSV.replace("\n", "\n,\n\n"),
    "trailing-commas.csv": CSV.replace("\n", ",,\n"),
    "header-again.csv": CSV.replace("2,", "id,claim\n2,"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "clean.tsv": TSV,
    "excel-unicode.txt": TSV.replace("\n", "\r\n").encode("utf-16"),
    "clean.jsonl": JSONL,
    "windows.jsonl": JSONL.replace("\n", "\r\n\r\n").encode("cp1252"),
    "lines.json": JSONL,
    "array.json": json.dumps([FIRST, SECOND]),
    "array.jsonl": json.dumps([FIRST, SECOND], indent=2),
    "indented.jsonl": json.dumps(FIRST, indent=2) + "\n" + json.dumps(SECOND, indent=2),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, name):
    assert read(name, SAVED[name]) == [FIRST, SECOND]


def test_text_has_one_item_a_line(read):
    assert read("a.txt", "[1] Tea, hot, helps.\n\n Zinc works \n") == [
        {"text": "[1] Tea, hot, helps."},
        {"text": "Zinc works"},
    ]


def test_a_comma_in_a_table_of_one_column_is_text(read):
    assert read("a.csv", "claim\nTea, hot, helps.\n") == [{"claim": "Tea, hot, helps."}]


def test_a_title_that_reads_like_the_one_known_column_is_no_header(read):
    assert read("a.csv", "Claim\nno;claim\n1;Tea\n") == [{"no": "1", "claim": "Tea"}]


def test_a_row_with_too_many_cells_is_not_cut_short(read):
    bad, good = read("a.csv", "id,claim\n1,Tea helps, but not much\n2,Zinc\n")
    assert (bad.place, good) == ("line 2", {"id": "2", "claim": "Zinc"})


def test_an_unclosed_quote_costs_only_its_row(read):
    bad, *good = read("a.csv", 'id,claim\n1,"Tea helps\n2,Zinc\n3,"two\nlines"\n')
    assert bad == BadRecord("line 2", "a quotation mark is opened and not closed")
    assert [row["claim"] for row in good] == ["Zinc", "two\nlines"]


def test_a_tsv_cell_may_start_with_a_quotation(read):
    assert read("a.tsv", 'id\tclaim\n1\t"Detox" teas work\n')[0]["claim"] == '"Detox" teas work'


def test_a_broken_json_line_is_reported_with_its_place(read):
    rows = read("a.jsonl", '{"claim": "a"}\n\n{"claim": \n7\n{"claim": "b"}')
    assert [getattr(row, "place", row) for row in rows] == [
        {"claim": "a"},
        "line 3",
        "line 4",
        {"claim": "b"},
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "name,age\nx,1\n", "columns claim, id. The first row is 'name,age'"),
        ("a.json", '[{"claim": "a"},\n{"claim" "b"}]', "line 2: not valid JSON"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        ("a.xlsx", "id,claim", "not an xlsx workbook"),
        ("a.xls", "", "save it as .xlsx"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-20], "damaged or cut short"),
    ],
)
def test_a_fault_in_the_whole_file_names_its_cause(read, name, content, cause):
    with pytest.raises(BadInputError, match=cause):
        read(name, content)


def test_a_workbook_with_a_cover_sheet_a_title_and_typed_cells(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet("Claims")
    for row in (["Our claims"], [], [None, "ID", "Claim", "Seen"], [None, 7.0, "Tea", datetime(2024, 2, 1)]):
        sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    (row,) = read_rows(tmp_path / "a.xlsx", ["claim"])
    assert (row.place, row.fields) == (
        "sheet Claims, row 4",
        {"id": "7", "claim": "Tea", "seen": "2024-02-01"},
    )


@pytest.mark.parametrize("text", ["=1+1", "+1", "-A1", "@SUM(A1)", "\t=1", " =1", "\r=1"])
def test_no_cell_starts_a_formula(text):
    assert safe_cell(text) == f"'{text}"


def test_plain_cells_are_left_alone():
    assert [safe_cell(value) for value in ("a=b", -0.5, None)] == ["a=b", "-0.5", ""]
