"""read_table on files as people save them."""

import csv
import datetime
import gzip
import io
import random
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from cnm_bn import datasets
from cnm_bn.bn.files import read_network
from cnm_bn.data.encoding import encode_like
from cnm_bn.data.reading import read_table

ROWS = [
    ["città", "age", "height", "smoker"],
    ["São Paulo", 31, 1.75, "yes"],
    ["Forlì", 44, 1.6, "no"],
    ["São Paulo", 1450, 1234.5, "no"],
    ["Forlì", 28, None, "yes"],
]
EXPECTED = pd.DataFrame(ROWS[1:], columns=ROWS[0])
CLEAN = EXPECTED.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_table(io.BytesIO(content), **options)


def values(column):
    return [None if pd.isna(value) else value for value in column]


def cells(*texts, separator=",", **options):
    """What one column of texts becomes, beside a column that gives no hints."""
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows([["x", "id"], *([t, "k"] for t in texts)])
    return values(read(out.getvalue(), **options)["x"])


def workbook(*sheets, change=None):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for i, rows in enumerate(sheets):
        sheet = book.create_sheet(f"s{i}")
        for row in rows:
            sheet.append(row)
    if change:
        change(book["s0"])
    book.save(out)
    return out.getvalue()


SAME_TABLE = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1450", "1.450").replace("1234", "1.234"),
    "thousands commas": CLEAN.replace("1450", '"1,450"').replace("1234.5", '"1,234.5"'),
    "thousands spaces": EUROPEAN.replace("1234", "1\u202f234"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    **{name: CLEAN.encode(name) for name in ["utf-8-sig", "utf-16", "cp1252"]},
    "utf-16 big-endian": b"\xfe\xff" + CLEAN.encode("utf-16-be"),
    "gzip": gzip.compress(CLEAN.encode()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",yes", ', "yes" '),
    "no-break space": CLEAN.replace("São Paulo", "São\u00a0 Paulo", 1),
    "separate accent": CLEAN.replace("ì", "i\u0300", 1),
    "all quoted": EXPECTED.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "empty rows": "\n" + CLEAN.replace("no\n", "no\n\n  \n,,,\n") + ",,,\n\n",
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "empty first column": "," + CLEAN.strip().replace("\n", "\n,"),
    "separator ends rows only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "separator ends header only": HEADER + ",\n" + BODY,
    "title": "Survey\n" + CLEAN,
    "padded title": "Survey;;;\n;;;\n" + EUROPEAN,
    "title with a comma": "Survey, 2024\n\n" + CLEAN,
    "comments": "# made by hand, twice\n" + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "pandas index": EXPECTED.to_csv(),
    "repeated header": CLEAN.replace("no\n", f"no\n{HEADER}\n", 1),
    "question mark": CLEAN.replace(",,", ",?,"),
    "NA": CLEAN.replace(",,", ",NA,"),
    "spreadsheet error": CLEAN.replace(",,", ",#DIV/0!,"),
    "whole numbers with a point": CLEAN.replace("31", "31.0"),
    "xlsx": workbook(ROWS),
    "xlsx with title": workbook([["Survey"], [], *([None, *row] for row in ROWS)]),
    "xlsx beside notes": workbook([["Read me"], ["first"]], ROWS, []),
    "xlsx typed as text": workbook([row.split(";") for row in EUROPEAN.splitlines()]),
    "arff": "% note\n@RELATION r\n@attribute\t'città' {'São Paulo', Forlì} % towns\n"
    "@attribute age integer\n@attribute height integer\n@attribute smoker string\n@data\n"
    + BODY.replace("São Paulo", "'São Paulo'").replace(",,", ",?,"),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_same_table_however_it_was_saved(name):
    assert_frame_equal(read(SAME_TABLE[name]), EXPECTED)


def test_paths_and_open_files(tmp_path):
    path = tmp_path / "tabela nº 1.XLSX"  # the content decides, not the name
    path.write_text(CLEAN, encoding="utf-8-sig")
    with path.open("rb") as binary, path.open(encoding="utf-8") as text:
        for source in (path, str(path), binary, text):
            assert_frame_equal(read_table(source), EXPECTED)
        assert not binary.closed
        with pytest.raises(ValueError, match="tabela nº 1.XLSX: .* already read"):
            read_table(binary)
        with pytest.raises(ValueError, match="already text"):
            read_table(text, encoding="cp1252")


@pytest.mark.parametrize("word", ["é", "não", "città", "perché", "Ação", "€5", "größe", "niño"])
def test_one_accent_in_a_tiny_windows_file(word):
    assert values(read(f"x\n{word}\n".encode("cp1252"))["x"]) == [word]


@pytest.mark.parametrize(
    ("content", "message", "fix"),
    [
        (CLEAN + "a,1,2\n", "Line 6 has 3 cells", {"skip_lines": [6]}),
        (CLEAN + "a,1,2,no,more\n", "Line 6 has 5 cells", {"skip_lines": 6}),
        (CLEAN + "Total,1553,,\n", r"skip_lines=\[6\]", {"skip_lines": [6]}),
        (workbook([*ROWS, [], ["Source: us"]]), "Line 7 .* note", {"skip_lines": [7]}),
        (f"{HEADER}\n,years,m,\n{BODY}", "Line 2 .* units", {"skip_lines": [2]}),
        (f"{HEADER}\n,-,-,\n{BODY}", "Line 2 .* units", {"skip_lines": [2]}),
        ("Who,,Body,\n" + CLEAN, "Column 2 has values but no name", {"header_line": 2}),
        ("Who,Body,Body,Who\n" + CLEAN, "Columns 2 and 3 .* 'Body'", {"header_line": 2}),
        (BODY, "Line 1 .* looks like a case", {"names": ROWS[0]}),
        (CLEAN.encode("utf-16-le"), "NUL", {"encoding": "utf-16-le"}),
        (CLEAN.replace(",,", ",lost,"), "Line 5, column 'height': 'lost'", {"missing": "lost"}),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_an_unclear_file_is_refused_and_the_named_option_reads_it(content, message, fix):
    with pytest.raises(ValueError, match=message) as refusal:
        read(content)
    assert f"{min(fix)}=" in str(refusal.value)
    assert_frame_equal(read(content, **fix), EXPECTED)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (" \n\n", "no table"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2,3\n4,5,6\n", "Line 2 has 3 cells"),
        ("a,b\nx,y\n\nz\nx,y\n", "Line 4 has 1 cell"),
        ("a,b,c\nx\ny\n", "Line 2 has 1 cell"),
        ("a,b,c\n" + "x,y,z\n" * 500 + "x,y\nx,y,z,w\n", "Line 502 has 2 cells"),
        ('a,b\n"two\nlines",x\ny\n', "Line 4 has 1 cell"),
        ('a,b\n"x,1\ny,2\n"z",3\n', "Line 2 .* quotation"),
        ('a,b\nx,1\ny,"2\n', "Line 3 .* quotation"),
        ("a,,c\nx,y,z\nu,v,w\n", "Column 2"),
        ("a;b\n1.5;x\n2,5;x\n3.25;y\n", "Line 3, column 'a': '2,5'"),
        ("a b c\nx y z\n", "separator=' '"),
        ("Survey\n\nsmoker\nyes\nno\n", "header_line="),
        ('[{"a": 1}]', "JSON"),
        ("@relation r\n@attribute a {x}\n@data\nx\ny\n", "Line 5 .*nominal"),
        (workbook(ROWS)[:900], "workbook"),
        (workbook(ROWS, ROWS), "sheet= one of 's0', 's1'"),
        (workbook([]), "nothing"),
        (gzip.compress(CLEAN.encode())[:40], "gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_faults_are_named(content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize(
    "option",
    [
        {"decimal": ";"},
        {"separator": ";;"},
        {"case": "lower"},
        {"header_line": 0},
        {"header_line": 99},
        {"encoding": "klingon"},
        {"text": ["weight"]},
        {"skip_lines": [-1]},
        {"names": []},
    ],
    ids=str,
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=min(option)):
        read(CLEAN, **option)


@pytest.mark.parametrize(
    "texts",
    [
        ["None", "Mild"],
        ["NA", "EU", "null", "nan", "N/A"],
        ["None", "1", "2"],
        ["True", "False"],
        ["TRUE", "FALSE"],
        ["01310", "20040"],
        ["1", "01"],
        ["008.45", "250.00", "250.0", "401.9"],
        ["1_2", "12"],
        ["<5", "5-12", "12+"],
        ["2", "3", "4", "5more"],
        ["9007199254740993", "9007199254740992"],
        ["31.01.2024", "01.02.2024"],
        ["AA", "Aa", "aa"],
        ["AaBb", "AABb", "aabb", "Aabb"],
        ["A/A", "A/a"],
        ["AAA", "Aaa"],
        ["1 2", "12"],
        ["a,b", 'say "hi"', '5" pipe'],
        ["=1+1", "<b>", "$x$"],
    ],
    ids=" ".join,
)
def test_distinct_labels_stay_as_typed(texts):
    assert cells(*texts) == texts


def test_variants_take_the_usual_spelling():
    assert cells("Yes", "yes", " Yes", "NO", "no", "no") == ["Yes"] * 3 + ["no"] * 3
    assert cells("New York", "new  york", "NewYork", "New York") == ["New York"] * 4
    assert cells("10 - 20", "10-20", "10-20") == ["10-20"] * 3
    assert cells("y", "Y", "y", "n") == ["y", "y", "y", "n"]
    assert cells("Aa", "A a", "Aa", "AA") == ["Aa", "Aa", "Aa", "AA"]


@pytest.mark.parametrize("pair", [("mW", "MW"), ("A", "a"), ("Co", "CO"), ("mRNA", "MRNA")])
def test_unclear_case_is_left_to_the_user(pair):
    with pytest.raises(ValueError, match="Column 'x'.*case="):
        cells(*pair)
    assert cells(*pair, case="keep") == list(pair)
    assert cells(*pair, pair[0], case="merge") == [pair[0]] * 3


def test_three_digits_after_a_mark():
    assert cells("1.234", "2.500") == cells("1,234", "2,500", separator=";") == [1.234, 2.5]
    for text, separator, other in [
        ("1.234", ";", ","),
        ("1,234", ",", "."),
        ("1,234", "\t", "."),
    ]:
        with pytest.raises(ValueError, match="Line 2, column 'x'.*decimal="):
            cells(text, separator=separator)
        assert cells(text, separator=separator, decimal=text[1]) == [1.234]
        assert cells(text, separator=separator, decimal=other) == [1234]


def test_r_quotes_its_words_so_a_bare_na_is_missing():
    table = read('"","a","b","c"\n"1","x",1.5,TRUE\n"2",NA,NA,NA\n"3","NA",2,FALSE\n')
    assert values(table["a"]) == ["x", None, "NA"]
    assert values(table["b"]) == [1.5, None, 2]
    assert values(table["c"]) == ["TRUE", None, "FALSE"]
    assert values(read('"a","b"\nNA,1\nEU,2\n')["a"]) == ["NA", "EU"]


def test_missing_and_text_options():
    assert cells("NA", "EU", missing=["NA"]) == [None, "EU"]
    assert cells("-99.0", "3", "?", missing=[-99]) == [None, 3, None]
    assert cells("1.10", "1.1", "?", text=["x"]) == ["1.10", "1.1", None]
    assert cells("yes", "Yes", text=True) == ["yes", "Yes"]
    assert values(read(workbook([["x"], [1.234], [2]]), text=True)["x"]) == ["1.234", "2"]


def test_one_column():
    assert values(read("height\n1,75\n1,6\n")["height"]) == [1.75, 1.6]
    assert values(read("city\nRio, RJ\nLima\nQuito\n")["city"]) == ["Rio, RJ", "Lima", "Quito"]
    assert values(read("full name\nAna Silva\n?\n")["full name"]) == ["Ana Silva", None]


def test_names_and_row_labels():
    assert list(read(pd.DataFrame(np.eye(2, dtype=int)).to_csv(index=False))) == ["0", "1"]
    assert list(read("smoker,ill\nsmoker,yes\nnon-smoker,no\n")) == ["smoker", "ill"]
    assert list(read("country,2019,2020\nPeru,1,2\n")) == ["country", "2019", "2020"]
    assert read(",x\nana,1\nrui,2\n")["x"].to_dict() == {"ana": 1, "rui": 2}
    assert read("a b c\nx  y z\n", separator=" ").to_numpy().tolist() == [["x", "y", "z"]]


def test_workbook_cells():
    rows = [["ward", "day", "ill", "dose"], ["north", datetime.date(2024, 1, 31), True, 1.234]]
    rows.append([None, datetime.datetime(2024, 2, 1, 9), False, "NA"])
    table = read(workbook(rows, ROWS, change=lambda s: s.merge_cells("A2:A3")), sheet="s0")
    assert [values(table[name]) for name in table] == [
        ["north", "north"],
        ["2024-01-31", "2024-02-01 09:00:00"],
        ["TRUE", "FALSE"],
        [1.234, None],
    ]
    typed = read(workbook([["a", "b", "c"], ["1.450", "1,5", 2], [3, "2", 1]]))
    assert typed["a"].tolist() == [1450, 3]


def test_libreoffice_workbook():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, line.split(',')))}</table:table-row>"
        for line in CLEAN.splitlines()
    )
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="s">{rows}</table:table>')
    assert_frame_equal(read(out.getvalue()), EXPECTED)


def test_arff_declarations_are_believed():
    header = "@relation r\n@attribute a {NA,1}\n@attribute b real\n@attribute c date 'yyyy'\n"
    table = read(header + "@data\nNA,1.234,2024\n{0 1, 2 2025}\n?,?,?\n")
    assert [values(table[name]) for name in table] == [
        ["NA", "1", None],
        [1.234, 0, None],
        ["2024", "2025", None],
    ]


@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}], ids=["point", "comma"])
@pytest.mark.parametrize("late", ["", "NA", "?", "#N/A", " 2 ", "1 000"])
def test_measurements_read_the_same_past_the_first_rows(style, late):
    numbers = np.random.default_rng(0).normal(size=(400, 2)).round(4)
    text = pd.DataFrame(numbers, columns=["x", "y"]).to_csv(index=False, **style)
    table = read(text + style.get("sep", ",").join([late, "7"]) + "\n")
    last = [{" 2 ": 2, "1 000": 1000}.get(late, np.nan), 7]
    np.testing.assert_allclose(table.to_numpy(), [*numbers, last], rtol=1e-15)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("usual", ["7", "0.5", "2,5", "low", "TRUE", "x1", "NA", ""])
@pytest.mark.parametrize("late", ["007", "1.000", "1,000", "12345678901234567", "Low ", "None"])
def test_the_short_cuts_of_a_long_file_change_nothing(separator, usual, late):
    def outcome(**options):
        try:
            return repr(cells(*[usual] * 210, late, separator=separator, **options))
        except ValueError as error:
            return str(error)

    assert outcome() == outcome(text=["id"])  # text= turns the short cuts off


def test_late_rows_of_measurements_are_checked():
    text = "x,y\n" + "".join(f"{i}.5,{i}.25\n" for i in range(400))
    assert len(read(text + "?,?\n,\n")) == 401
    with pytest.raises(ValueError, match="Line 402, column 'y': 'lost'"):
        read(text + "1,lost\n")


def test_public_tables_agree_with_pandas(public_data):
    for path in sorted((public_data / "tables").glob("*.csv")):
        expected = pd.read_csv(path, keep_default_na=False, na_values=[""])
        words = dict.fromkeys(expected.select_dtypes(bool), str)
        expected = pd.read_csv(path, keep_default_na=False, na_values=[""], dtype=words)
        assert_frame_equal(read_table(path), expected, obj=path.name)


def test_public_arff_files_agree_with_their_csv(public_data):
    tables = public_data / "tables"
    for name in ["weather.nominal", "contact-lenses", "soybean"]:
        as_csv = read_table(tables / f"{name.partition('.')[0]}.csv")
        assert_frame_equal(read_table(tables / f"{name}.arff"), as_csv)
    assert read_table(tables / "vote.arff").isna().sum().sum() == 392


@pytest.mark.parametrize("rows", [2, 300])
def test_a_sample_of_every_public_network_survives_csv(public_data, rows):
    for path in sorted((public_data / "networks").glob("*.bif")):
        net = read_network(path)
        cases = net.sample(rows, seed=1)
        back = read(cases.to_csv(index=False))
        assert back.astype(str).to_numpy().tolist() == cases.to_numpy().tolist(), path.name
        reordered = encode_like(back.iloc[:, ::-1], net.variables, strict=True)
        assert_frame_equal(reordered.to_frame(), cases)


def test_bundled_tables_survive_csv():
    for table in (datasets.patients(), datasets.titanic(), datasets.iris(), datasets.monks(2)):
        assert_frame_equal(read(table.to_csv(index=False)).fillna(""), table.fillna(""))


LABELS = st.text("xyzçñ中,;|\"'=<%", min_size=1, max_size=5)


@given(
    st.lists(st.tuples(LABELS, st.integers(-9999, 9999), st.floats(-1e9, 1e9)), min_size=1),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("|", ".")]),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_random_tables_survive(rows, style, encoding):
    table = pd.DataFrame(rows, columns=["label", "count", "size"])
    back = read(table.to_csv(index=False, sep=style[0], decimal=style[1]).encode(encoding))
    assert_frame_equal(back, table, check_dtype=False, rtol=1e-15, atol=0)


@pytest.mark.parametrize("name", ["padded title", "all quoted", "pandas index", "arff", "xlsx"])
def test_a_damaged_file_gives_a_table_or_our_error(name):
    rng, original = random.Random(name), SAME_TABLE[name]
    original = original.encode() if isinstance(original, str) else original
    pieces = [b"", b",", b";", b'"', b"\n", b" ", b"NA", b"1.234", b"{", b"'", b"\xff", b"\t"]
    refused = 0
    for _ in range(200):
        content = original
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(content) + 1)
            content = content[:at] + rng.choice(pieces) + content[at + rng.choice([0, 1, 9]) :]
        try:
            assert not read(content).empty
        except ValueError as error:
            assert type(error) is ValueError and str(error).endswith("."), content
            refused += 1
    assert refused
