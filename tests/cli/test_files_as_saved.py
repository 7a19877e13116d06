import json
import re
from pathlib import Path

import pandas as pd
import pytest

from forest_core import limits, load
from tests.cli.conftest import text_table

TRAIN = "train saved.csv --target state --trees 10 --model m --json"


def gaps_as(text):
    return lambda clean: re.sub(r"(?m)(^|(?<=,))(?=,)", text, clean)


def decimal_commas(clean):
    return clean.replace(",", ";").replace(".", ",")


SAME = {
    "semicolons": lambda clean: clean.replace(",", ";"),
    "tabs": lambda clean: clean.replace(",", "\t"),
    "pipes": lambda clean: clean.replace(",", "|"),
    "BOM": lambda clean: "\ufeff" + clean,
    "BOM and quotes": lambda clean: "\ufeff" + re.sub(r"[^,\n]+", r'"\g<0>"', clean),
    "CRLF": lambda clean: clean.replace("\n", "\r\n"),
    "CR": lambda clean: clean.replace("\n", "\r"),
    "empty rows": lambda clean: "\n" + clean.replace("ill\n", "ill\n\n,,,,,\n"),
    "title": lambda clean: "Ward 7, spring\n\n" + clean,
    "padded title": lambda clean: "Ward 7,,,,,\n,,,,,\n" + clean,
    "sep line": lambda clean: "sep=;\n" + clean.replace(",", ";"),
    "row index": lambda clean: "".join(
        f"{row or ''},{line}" for row, line in enumerate(clean.splitlines(True))
    ),
    "spaces": lambda clean: clean.replace(",", " , "),
    "trailing separators": lambda clean: clean.replace("\n", ",,,,,,,,\n"),
    **{f"gaps as {text}": gaps_as(text) for text in ("NA", "N/A", "NaN", "null", "?", "#N/A")},
}
# The change, the option that the message must name, and its value.
AMBIGUOUS = {
    "decimal commas": (lambda clean: decimal_commas(clean).encode(), "--decimal", ",", 1),
    "UTF-16": (lambda clean: clean.encode("utf-16"), "--encoding", "utf-16", 1),
    "Windows text": (lambda clean: ("Café\n" + clean).encode("cp1252"), "--encoding", "cp1252", 1),
    "label case": (
        lambda clean: clean.replace(",ill", ",Ill", 5).encode(),
        "--letter-case",
        "fold",
        1,
    ),
    "own gap word": (lambda clean: gaps_as("unknown")(clean).encode(), "--missing", "unknown", 1),
    "dash among categories": (lambda clean: gaps_as("-")(clean).encode(), "--missing", "-", 0),
    "long title": (lambda clean: ("a,b,c,d\n" + clean).encode(), "--skip-lines", "1", 1),
}


def model_id(forest, content, *options):
    Path("saved.csv").write_bytes(content)
    return json.loads(forest(TRAIN, *options).out)["model_id"]


@pytest.mark.parametrize("change", SAME)
def test_the_model_is_the_same_as_from_the_clean_file(forest, change):
    clean = Path("clinic.csv").read_text()
    assert SAME[change](clean) != clean
    assert model_id(forest, SAME[change](clean).encode()) == model_id(forest, clean.encode())


def test_a_first_column_with_a_spreadsheets_default_name_is_a_feature(forest):
    clean = Path("clinic.csv").read_text()
    Path("saved.csv").write_text("Column 1" + clean[clean.index(",") :])
    forest(TRAIN)
    assert load("m").feature_names_in_[0] == "Column 1"


@pytest.mark.parametrize("case", AMBIGUOUS)
def test_an_ambiguous_file_gets_a_message_whose_option_mends_it(forest, case):
    (change, option, value, status), clean = AMBIGUOUS[case], Path("clinic.csv").read_text()
    Path("saved.csv").write_bytes(change(clean))
    assert option in forest(TRAIN, status=status).err
    options = ["--letter-case=fold"] if option == "--letter-case" else []
    assert model_id(forest, change(clean), f"{option}={value}") == model_id(
        forest, clean.encode(), *options
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        ("x,state\n", "no rows"),
        ("x,x,state\n1,2,a\n", "twice: 'x'"),
        ("x,y,state\n1,2,a\n1,2\n", "Line 3 has 2 cells"),
        ("x,y,state\n1,1,2,a\n2,1,2,b\n", "Line 2 has 4 cells"),
        ('x,state\n1,"a\n2,b\n', "quotes"),
        ("x,state\n1,a\n2,b\n>10,b\n", "'>10'"),
        ('x,state\n"1,200",a\n2,b\n', "'1,200'"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(forest, content, message):
    Path("saved.csv").write_text(content)
    assert message in forest(TRAIN, status=1).err


def test_na_is_a_class_unless_the_user_says_otherwise(forest):
    Path("s.csv").write_text("a,b\nNA,NA\nEU,EU\nUS,EU\n")
    result = forest("score s.csv --actual a --predicted b --json")
    assert json.loads(result.out)["classes"] == ["EU", "NA", "US"]
    assert "--missing" in result.err
    assert (
        json.loads(forest("score s.csv --actual a --predicted b --json --missing NA").out)["rows"]
        == 2
    )


def test_cells_pass_through_as_written(forest):
    forest("train clinic.csv --target state --trees 10 --model m")
    odd = ["007", "1.50", "NA", " padded ", "1e5", 'two\nlines, "quoted"', "2024-01-02", "TRUE"]
    table = text_table("clinic.csv")[:8].assign(note=odd)
    table.to_csv("new.csv", index=False)
    forest("predict m new.csv --output out.csv")
    assert text_table("out.csv")[list(table)].equals(table)


def test_a_file_past_the_limit_is_refused_unread(forest, monkeypatch):
    monkeypatch.setattr(limits, "DATA_FILE_BYTES", 100)
    assert "limit is 100" in forest("train clinic.csv --target state --model m", status=1).err


def test_numbers_that_end_up_as_categories_are_pointed_out(forest):
    table = text_table("clinic.csv")
    table.assign(dose=table["dose"].mask(table.index % 3 > 0, "not tested")).to_csv(
        "saved.csv", index=False
    )
    assert "'dose' was read as categories, because of 'not tested'" in forest(TRAIN).err


def test_booleans_are_two_classes_in_any_case(forest):
    Path("s.csv").write_text("a,b\nTrue,true\nTRUE,true\nFalse,FALSE\n")
    assert json.loads(forest("score s.csv --actual a --predicted b --json").out)["confusion"] == [
        [1, 0],
        [0, 2],
    ]


def test_a_row_of_text_is_filled_the_same_alone_as_beside_whole_numbers(forest):
    forest("impute clinic.csv --target state --trees 10 --save i --output filled.csv")
    rows = []
    for others in ("", "1,70,4,True,east\n"):
        Path("new.csv").write_text("dose,weight,visits,smoker,site\n,71.5,,True,east\n" + others)
        forest("impute new.csv --apply i --output out.csv")
        rows.append(text_table("out.csv").iloc[0].tolist())
    assert rows[0] == rows[1]
    assert "." in rows[0][0]
    assert rows[0][2].isdigit()


def test_parquet_keeps_its_types_and_takes_a_gap_marker(forest):
    table = pd.read_csv("clinic.csv").dropna(subset="weight").reset_index(drop=True)
    table["site"] = pd.Categorical(table["site"], ["west", "north", "east"], ordered=True)
    table["flag"] = pd.array([None, 0, *[1] * 8] * 30, "Int8")[: len(table)]
    table.assign(weight=table["weight"].mask(table.index < 9, -999)).to_parquet("in.parquet")
    forest("impute in.parquet --target state --trees 20 --missing=-999 --output out.parquet")
    filled = pd.read_parquet("out.parquet")
    assert filled["site"].dtype == table["site"].dtype
    assert filled["flag"][::10].mean() > 0.8
    assert filled["weight"].min() > 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train in.parquet --target y --model m", "'record' holds lists or records"),
        ("train in.parquet --target y --model m --feature x --group list", "'list' holds lists"),
        ("score in.parquet --actual list --predicted y", "'list' holds lists"),
        ("score clinic.csv --actual site --predicted site --encoding hex", "not a known encoding"),
        ("train in.parquet --target y --model m --smiles y --descriptors --feature TPSA", "Rename"),
    ],
)
def test_unusable_columns_and_options_are_named(forest, line, message):
    columns = {
        "y": ["C", "N"],
        "x": [1, 2],
        "TPSA": [1, 2],
        "list": [[1], [0]],
        "record": [{"a": 1}] * 2,
    }
    pd.DataFrame(columns).to_parquet("in.parquet")
    assert message in forest(line, status=1).err


def test_both_spellings_of_an_accent_are_one_class(forest):
    Path("s.csv").write_text("a,b\nl\u00e9ger,le\u0301ger\nfort,fort\n", encoding="utf-8")
    assert json.loads(forest("score s.csv --actual a --predicted b --json").out)["kappa"] == 1
