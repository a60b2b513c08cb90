import struct
import zipfile
from datetime import timedelta

import openpyxl
import pytest

from benchctl import UsageError
from tests.plugins.importers.advice import after_advice, in_ms, read

ROWS = [["run", "plain (ms)", "sealed (ms)"], [1, 1.234, 11], [2, 987, 12.5]]
EXPECTED = {("plain",): [1.234, 987], ("sealed",): [11, 12.5]}
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def saved(tmp_path):
    def save(rows=ROWS, change=lambda book: None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        change(book)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def with_sheet(path, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, part in parts.items():
            archive.writestr(name, change(part) if name == SHEET else part)
    return path


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [["Latency of the link"], [], *([None, *row] for row in ROWS), [], [None, "Mean", 494, 12]],
        [["run", "plain\n(ms)", "sealed\n(ms)"], ["1", "1.234", " 11 "], ROWS[2]],
        [ROWS[0], ROWS[1], [2, timedelta(milliseconds=987), "12.5 ms"]],
    ],
)
def test_a_sheet_reads_like_its_csv(saved, rows):
    assert in_ms(read(saved(rows))) == EXPECTED


def test_a_decimal_comma_is_for_text_alone(saved):
    path = saved([*ROWS[:2], [2, 987, "12,5"]])
    assert in_ms(read(path, "--decimal", "comma")) == EXPECTED


def test_a_cells_format_gives_its_unit_but_never_rounds_it(saved):
    def formatted(book):
        book.active["B2"].number_format = '0.0 "ms"'
        book.active["C2"].number_format = "0%"

    rows = read(saved([["arm", "time", "cpu"], ["a", 1.234, 0.505]], formatted)).rows
    assert [(r.metric.unit, r.repeats) for r in rows] == [("s", [[0.001234]]), ("ratio", [[0.505]])]


def test_a_refusal_names_the_sheets_own_cell(saved):
    with pytest.raises(UsageError, match=r"cell C5 .* '#DIV/0!' is not a number"):
        read(saved([[], [], *ROWS[:2], [2, 5, "#DIV/0!"]]))


def test_a_formula_that_was_never_worked_out_is_a_reported_gap(saved):
    assert "C3" in read(saved([*ROWS[:2], [2, 5, "=B3*2"]])).notes[0]


def test_of_several_sheets_the_user_chooses_one(saved):
    assert in_ms(read(saved(change=lambda book: book.create_sheet("Empty", 0)))) == EXPECTED

    def second(book):
        for row in (["a_ms"], [5]):
            (book["Day 2"] if "Day 2" in book else book.create_sheet("Day 2")).append(row)

    assert list(map(in_ms, after_advice(saved(change=second)))) == [EXPECTED, {("a",): [5]}]


def test_wrong_dimensions_do_not_cut_the_sheet_short(saved):
    path = with_sheet(saved(), lambda xml: xml.replace(b'ref="A1:C3"', b'ref="A1:B2"'))
    assert in_ms(read(path)) == EXPECTED


def test_a_workbook_that_unpacks_too_far_is_refused(saved):
    path = with_sheet(saved(), lambda xml: xml + b" " * 50_000_000)
    with pytest.raises(UsageError, match="at most 50 MB"):
        read(path)
    with zipfile.ZipFile(path) as archive:
        size = struct.pack("<I", archive.getinfo(SHEET).file_size)
    path.write_bytes(path.read_bytes().replace(size, struct.pack("<I", 900)))
    with pytest.raises(UsageError, match="damaged"):
        read(path)


def test_a_small_workbook_cannot_span_without_end(saved, monkeypatch):
    monkeypatch.setattr("benchctl.importing.workbook.MAX_PLACES", 10_000)
    path = with_sheet(saved(), lambda xml: xml.replace(b'<row r="3"', b'<row r="99999999999"'))
    with pytest.raises(UsageError, match="spans more than"):
        read(path)


def test_a_workbook_of_millions_of_cells_is_refused_unparsed(saved):
    path = with_sheet(saved(), lambda xml: xml.replace(b"</row>", b"<c/>" * 10**6 + b"</row>"))
    with pytest.raises(UsageError, match="too many cells"):
        read(path)


def test_a_workbook_cannot_grow_through_xml_entities(saved):
    declared = b'<!DOCTYPE worksheet [<!ENTITY more "text">]><worksheet'
    with pytest.raises(UsageError, match="damaged"):
        read(with_sheet(saved(), lambda xml: xml.replace(b"<worksheet", declared)))


def test_without_the_extra_the_remedy_is_given(saved, monkeypatch):
    monkeypatch.setattr("benchctl.importing.workbook.missing_extra", lambda _: "pip install it")
    with pytest.raises(UsageError, match=r"needs the extra xlsx\n.*pip install it"):
        read(saved())
