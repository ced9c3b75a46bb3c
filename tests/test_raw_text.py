"""From documents to pairs."""

from types import SimpleNamespace

import pandas as pd
import pytest

import relnb

TERMS = {"Ada Lovelace": "person", "London": "place", "Babbage": "person"}


def test_a_folder_gives_offsets_into_its_files(tmp_path):
    files = {
        "a.txt": "😀 A note.\r\n\r\nAda\r\nLovelace lived in London. So did Babbage.\r\n",
        "more/b.md": "# A\n\n**Babbage** met [Ada Lovelace](http://example.org/London).\n```\nBabbage London\n```\n",
    }
    (tmp_path / "more").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    pairs = relnb.find_pairs(tmp_path, terms=TERMS)
    found = [
        (
            r.document,
            files[r.document][r.head_doc_start : r.head_doc_end],
            files[r.document][r.tail_doc_start : r.tail_doc_end],
        )
        for r in pairs.itertuples()
    ]
    assert found == [("a.txt", "Ada\r\nLovelace", "London"), ("more/b.md", "Babbage", "Ada Lovelace")]
    assert relnb.read_pairs(pairs).equals(pairs)


def test_a_long_document_is_read_to_its_end():
    documents = ["It rained. " * 20_000 + "Babbage left London.", "and then " * 20_000 + "Babbage left London"]
    assert relnb.find_pairs(documents, terms=TERMS)["head_doc_start"].tolist() == [220_000, 180_000]


def test_a_sentence_longer_than_the_models_window_is_read_to_its_end():
    pairs = relnb.find_pairs(["1, " * 400 + "and then Charles Babbage left London."])
    assert pairs[["head", "tail"]].to_numpy().tolist() == [["Charles Babbage", "London"]]


def test_a_table_of_texts_keeps_its_other_columns(tmp_path):
    pd.DataFrame({"ID": ["007", "008"], "Text": ["Nobody, here.", "Babbage, of London."]}).to_csv(
        tmp_path / "a.csv", index=False
    )
    assert relnb.find_pairs(tmp_path / "a.csv", terms=TERMS)[["document", "ID", "head"]].to_numpy().tolist() == [
        [3, "008", "Babbage"]
    ]


def test_an_entity_is_not_paired_with_itself():
    assert len(relnb.find_pairs(["London is LONDON, said Babbage of London."], terms=TERMS)) == 1


def test_a_doc_with_spacys_interface_brings_its_own_entities():
    entities = [SimpleNamespace(start_char=a, end_char=b, label_="X") for a, b in [(0, 3), (9, 13), (15, 17)]]
    doc = SimpleNamespace(text="Ann left Oslo. Bo stayed.", ents=entities, has_annotation=lambda name: False)
    assert relnb.find_pairs([doc])[["head", "tail", "head_type"]].to_numpy().tolist() == [["Ann", "Oslo", "X"]]


def test_a_text_given_in_place_of_a_path():
    with pytest.raises(relnb.InputError, match="put it in a list"):
        relnb.find_pairs("Babbage left London.")
