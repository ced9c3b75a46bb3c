"""Files as people save them give the clean file's result, or a message that names the cause."""

import gzip
import json
import subprocess
import sys
import unicodedata
import zipfile

import pandas as pd
import pytest

import relnb
from relnb.corpus.columns import CORE, OFFSETS
from relnb.corpus.downloads import local_file

ROWS = [
    ["007", "Zoë Müller, a “poet”, lives in Zürich; she likes it.", "Zoë Müller", "Zürich"],
    ["1e3", 'Orwell wrote "1984" in 1948.', "1984", "Orwell"],
    ["", "NA is the code of Namibia.", "NA", "Namibia"],
    ["NULL", "None is a value in Python.", "None", "Python"],
]
FRAME = pd.DataFrame(ROWS, columns=["id", "text", "head", "tail"])
CLEAN = relnb.read_pairs(FRAME)
CSV = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)

SAVED = {
    "clean.csv": CSV.encode(),
    "semicolons.csv": FRAME.to_csv(index=False, sep=";").encode(),
    "tabs.csv": FRAME.to_csv(index=False, sep="\t").encode(),
    "unquoted.tsv": "\n".join("\t".join(row) for row in [FRAME.columns, *ROWS]).encode(),
    "bom.csv": CSV.encode("utf-8-sig"),
    "crlf.csv": CSV.replace("\n", "\r\n").encode(),
    "cr.csv": CSV.replace("\n", "\r").encode(),
    "windows.csv": CSV.encode("cp1252"),
    "excel-unicode.txt": FRAME.to_csv(index=False, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "empty-rows.csv": ("\n\n" + CSV.replace("\n", "\n,,,\n\n")).encode(),
    "title.csv": ("Pairs, with text\nMarch 2024\n\n" + CSV).encode(),
    "spaces.csv": FRAME.assign(head=" " + FRAME["head"] + " ")
    .rename(columns=" {} ".format)
    .to_csv(index=False)
    .encode(),
    "aliases.CSV": ("id,Sentence,SUBJECT,E2\n" + BODY).encode(),
    "empty-columns.csv": CSV.replace("\n", ",,\n").encode(),
    "float-offsets.csv": CLEAN.astype(dict.fromkeys(OFFSETS, float)).to_csv(index=False).encode(),
    "only-offsets.csv": CLEAN.drop(columns=["head", "tail"]).to_csv(index=False).encode(),
    "zipped.csv.gz": gzip.compress(CSV.encode()),
    "lines.jsonl": ("\n" + FRAME.to_json(orient="records", lines=True) + "\n\n").encode("utf-8-sig"),
    "lines.json": FRAME.to_json(orient="records", lines=True).encode(),
    "records.json": FRAME.to_json(orient="records", indent=1).encode(),
    "columns.json": FRAME.to_json().encode(),
    "zipped.jsonl.gz": gzip.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "table.parquet": FRAME.to_parquet(),
}


def read(folder, name, content, **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return relnb.read_pairs(folder / name, **options)


@pytest.mark.parametrize("name", SAVED)
def test_same_table_however_saved(name, tmp_path):
    pairs = read(tmp_path, name, SAVED[name])
    assert pairs[["id", "text", "head", "tail"]].to_numpy().tolist() == ROWS
    assert pairs[OFFSETS].to_numpy().tolist() == [[0, 10, 31, 37], [14, 18, 0, 6], [0, 2, 18, 25], [0, 4, 19, 25]]


def test_workbook_with_a_title_and_a_numeric_entity(tmp_path):
    FRAME.assign(head=["Zoë Müller", 1984, "NA", "None"]).to_excel(
        tmp_path / "a.xlsx", startrow=3, startcol=1, index=False
    )
    assert relnb.read_pairs(tmp_path / "a.xlsx")[CORE].equals(CLEAN[CORE])


def test_two_sheets_of_pairs_are_not_half_read(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        FRAME.to_excel(book, sheet_name="March")
        FRAME.to_excel(book, sheet_name="April")
    with pytest.raises(relnb.InputError, match="'March' and 'April'"):
        relnb.read_pairs(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("text", "head", "tail", "offsets"),
    [
        ("«Ann», (Oslo).", "Ann", "Oslo", [1, 4, 8, 12]),
        ("ANN lives in oslo.", "Ann", "Oslo", [0, 3, 13, 17]),
        ("Ann left, and years later Ann saw Oslo.", "Ann", "Oslo", [26, 29, 34, 38]),
        ("Anna met Ann.", "Ann", "Anna", [9, 12, 0, 4]),
        ("The Bank of England.", "Bank of England", "England", [4, 19, 12, 19]),
        ("👩‍🔬 Ann❤️Oslo\n", "Ann", "Oslo", [4, 7, 9, 13]),
        (unicodedata.normalize("NFD", "Éva saw Créteil."), "Éva", "Créteil", [0, 4, 9, 17]),
        ("北京是中国的首都。", "中国", "北京", [3, 5, 0, 2]),
        ("C++ (a.k.a. C*) came from C.", "C++", "C*", [0, 3, 12, 14]),
        ("It rained. " * 5000 + "Ann saw Oslo.", "Ann", "Oslo", [55000, 55003, 55008, 55012]),
    ],
    ids=range(10),
)
def test_entities_are_found_where_they_are(text, head, tail, offsets):
    pairs = relnb.read_pairs([{"text": text, "head": head, "tail": tail}])
    assert pairs.loc[0, CORE].tolist() == [text, head, tail, *offsets]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", HEADER, "is empty"),
        ("a.json", "[]", "is empty"),
        ("a.csv", "text,head\nAnn left.,Ann\n", "no tail column"),
        ("a.csv", "text,head,tail\nAnna left Oslo.,Ann,Oslo\n", "row 2: the head 'Ann' isn't in the text"),
        ("a.csv", "text,head,tail,tail_start,tail_end\nAnn left Oslo.,Ann,Oslo,3,7\n", "row 2: .* point at ' lef'"),
        ("a.csv", "text,head,tail,tail_start,tail_end\nAnn left Oslo.,Ann,Oslo,2,3\n", "token indexes"),
        ("a.csv", "text,head_start,head_end,tail_start,tail_end\nAnn left Oslo.,0,1,2,3\n", "token indexes"),
        ("a.csv", "text,head,tail,tail_start,tail_end\n😀 Ann saw Oslo.,Ann,Oslo,11,15\n", "UTF-16 units"),
        ("a.csv", "text,head,tail\nAnn, sadly, left Oslo.,Ann,Oslo\n", "row 2: more cells"),
        ("a.csv", 'text,head,tail\n"Ann left Oslo.,Ann,Oslo\nBo left Rome.,Bo,Rome\n', "row 2: a quotation mark"),
        ("a.csv", "text,head,tail,head\nAnn left Oslo.,Ann,Oslo,Bo\n", "two columns"),
        (
            "a.jsonl",
            '{"text": "Ann left Oslo.", "head": "Ann", "tail": "Oslo"}\n{"text": \n',
            "line 2: isn't valid JSON",
        ),
        ("a.json", '{"P1": [{"tokens": ["a"], "h": ["a", "", [[0]]], "t": ["b", "", [[5]]]}]}', "outside the sentence"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '[{"text": ' + "[" * 60 + "]" * 60 + "}]", "nested more than"),
        ("a.xlsx", "text,head,tail", "can't be read"),
        ("a.parquet", "text,head,tail", "can't be read"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-20], "can't be read"),
        ("a.pdf", "%PDF", "unknown format"),
    ],
    ids=range(20),
)
def test_bad_files_name_themselves_and_the_cause(name, content, cause, tmp_path):
    with pytest.raises(relnb.InputError, match=f"(?s){name}: .*{cause}"):
        read(tmp_path, name, content)


def test_bad_rows_are_reported_together_or_kept(tmp_path):
    content = "Title\n\ntext,head,tail\nAnn left Oslo.,Bo,Oslo\nAnn left Oslo.,Ann,Oslo\n,Ann,Oslo\n"
    with pytest.raises(relnb.InputError, match=r"(?s)2 bad rows.*row 4: the head.*row 6: the text is empty"):
        read(tmp_path, "a.csv", content)
    kept = read(tmp_path, "a.csv", content, on_error="keep")
    assert kept["pair_error"].notna().tolist() == [True, False, True] and kept["head"].tolist() == ["Bo", "Ann", "Ann"]


def test_a_marked_row_that_was_mended_is_used(tmp_path):
    content = "text,head,tail,pair_error\nAnn left Oslo.,Ann,Oslo,the head 'Bo' isn't in the text\n"
    assert "pair_error" not in read(tmp_path, "a.csv", content)


def test_other_columns_and_the_index_pass_through(tmp_path):
    frame = FRAME.assign(when=pd.Timestamp("2020-01-01"), n=[1, None, 3, 4]).set_axis([9, 9, 2, 1])
    assert relnb.read_pairs(frame)[frame.columns].equals(frame)
    records = [{"text": "Ann left Oslo.", "head": "Ann", "tail": "Oslo", "n": n} for n in (2**60 + 1, None)]
    assert read(tmp_path, "a.json", json.dumps(records))["n"].tolist() == [2**60 + 1, None]


def test_semeval_tags_in_a_file_and_in_a_table(tmp_path):
    tagged = "The <e1>cup</e1> holds <e2>tea</e2>."
    own = read(tmp_path, "a.txt", f'1\t"{tagged}"\r\nContent-Container(e2,e1)\r\nComment:\r\n\r\n2\t"{tagged}"\r\n')
    assert own["label"].fillna("").tolist() == ["Content-Container(e2,e1)", ""]
    for pairs in (own, read(tmp_path, "a.csv", f"sentence\n{tagged}\n")):
        assert pairs.loc[0, CORE].tolist() == ["The cup holds tea.", "cup", "tea", 4, 7, 14, 17]


@pytest.mark.parametrize(
    ("name", "rows", "relations"), [("fewrel-nyt", 2500, 25), ("fewrel-pubmed", 1000, 10), ("semeval", 10717, 19)]
)
def test_benchmarks_load_whole_with_names(name, rows, relations, data):
    labels = relnb.load_dataset(name)["label"]
    assert (len(labels), labels.nunique()) == (rows, relations) and not labels.str.fullmatch(r"P\d+").any()


def test_the_authors_label_tables(data):
    from relnb.zeroshot.relations import read_relations

    religion = read_relations(local_file("zs-ska/FewRel_labels.csv")).set_index("name").loc["religion"]
    assert religion[["word", "superclass", "head_type"]].tolist() == ["religion", "belief", "person"]


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with RLIMIT_DATA")
def test_input_past_the_limits_is_refused_within_a_memory_cap(tmp_path):
    (tmp_path / "bomb.csv.gz").write_bytes(gzip.compress(b"a" * 2**24) * 200)
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "a")
        archive.filelist[0].file_size = 2**32
    (tmp_path / "long.csv").write_text("text,head,tail\n" + "a " * 600_000 + ",a,a\n")
    script = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30)); import relnb\n"
        "for name in sys.argv[1:]:\n"
        "    try: relnb.read_pairs(name)\n"
        "    except relnb.InputError as error: print(error)"
    )
    command = [sys.executable, "-c", script, *map(str, tmp_path.iterdir())]
    said = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert said.count("unpacks to more than") == 2 and "longer than 1,000,000" in said
