import pandas as pd
import pytest
import yaml

import grouplink
from grouplink.config.load import load_config
from grouplink.records.prepare import prepare

REGISTER = """\
Baptisms of Uig;;;;;
id;Date;Mother's forename;Mother: maiden name;Father;No
1;04/03/1861;Zoë;Bain;John Ross;x
1;05/06/1863;Zoë;Bain;John Ross;y
"""


def test_the_config_reads_the_register_and_marks_its_guesses(tmp_path, command):
    register = tmp_path / "Uig #1: 'old'.csv"
    register.write_text(REGISTER, encoding="cp1252")
    (tmp_path / "configs").mkdir()
    said = command("init", register.name, "-o", "configs/uig.yaml", cwd=tmp_path).stderr

    config = load_config(tmp_path / "configs/uig.yaml")
    assert config.records.samefile(register)
    records = prepare(grouplink.read_table(config.records), config.schema)
    assert records.ids.tolist() == ["1", "2"]
    assert records.columns["baptism_date"].values == ["1861-03-04", "1863-06-05"]
    assert records.columns["father_last"].values == ["ross"]
    lines = (tmp_path / "configs/uig.yaml").read_text().splitlines()
    checked = [line.split(":")[0].strip("# ") for line in lines[1:] if "CHECK" in line]
    assert checked == ["record_id", "baptism_date", "father_name", "address", "date_order"]
    assert all(f"Check {key}" in said for key in checked)


def test_corrections_are_not_overwritten_by_default(tmp_path, command):
    (tmp_path / "uig.csv").write_text(REGISTER)
    command("init", "uig.csv", cwd=tmp_path)
    assert "uig.yaml exists" in command("init", "uig.csv", cwd=tmp_path, exit_code=2).stderr


def test_any_other_table_compares_its_filled_columns():
    frame = pd.DataFrame({"identifier": [1, 1], "yes": "a", "a, b": "b", "empty": "", "cluster_id": 1})
    config = yaml.safe_load(grouplink.init(frame))
    assert config["columns"] == {}
    assert config["attribute_sets"] == {"all": ["identifier", "yes", "a, b"]}
    with pytest.raises(grouplink.InputError, match="no column with values"):
        grouplink.init(frame[["empty", "cluster_id"]])


def test_sondondo_from_a_windows_file_to_a_review(tmp_path, command, data):
    clean = grouplink.read_table(data / "sondondo/bautismos_clean.csv")[:600]
    text = "Bautismos de Aucará\r\n" + clean.to_csv(sep=";", index=False, lineterminator="\r\n")
    (tmp_path / "b.csv").write_bytes(text.encode("cp1252"))
    command("init", "b.csv", cwd=tmp_path)
    command("link", "b.csv", "--config", "b.yaml", "-o", "f.xlsx", cwd=tmp_path)
    command("review", "b.csv", "f.xlsx", "--config", "b.yaml", "-o", "r.html", cwd=tmp_path)
    linked = grouplink.read_table(tmp_path / "f.xlsx").set_index("record_id")["cluster_id"]
    assert linked.to_dict() == grouplink.link(clean).set_index("record_id")["cluster_id"].to_dict()
    assert linked.nunique() < len(clean)
    assert "sevastiana" in (tmp_path / "r.html").read_text(encoding="utf-8")
