import sys
from pathlib import Path

import yaml

from forest_core.registration import EXTENSION_ID

INI = b"-startup\r\nplugins/caf\xe9.jar\r\n-vmargs\r\n-Xmx4g\r\n"


def test_register_writes_the_config_and_prints_the_line(forest):
    out = forest("register --config new/config.yml").out
    entry = yaml.safe_load(Path("new/config.yml").read_text())[EXTENSION_ID]
    assert Path(entry["src"], "knime.yml").is_file()
    assert Path(entry["python_executable"]) == Path(sys.executable)
    assert (
        f"\n-Dknime.python.extension.config={Path('new/config.yml').resolve().as_posix()}\n" in out
    )


def test_knime_ini_gets_the_line_once_and_a_backup(forest):
    Path("knime.ini").write_bytes(INI)
    for _ in range(2):
        forest("register --knime . --config config.yml")
    line = f"-Dknime.python.extension.config={Path('config.yml').resolve().as_posix()}\r\n"
    assert Path("knime.ini").read_bytes() == INI + line.encode()
    assert [path.read_bytes() for path in Path().glob("*.bak*")] == [INI]


def test_other_registered_extensions_are_kept(forest):
    theirs = "org.example.other:\n  src: /opt/other\n"
    Path("theirs.yml").write_text(theirs)
    ini = INI + f"-Dknime.python.extension.config={Path('theirs.yml').resolve()}\r\n".encode()
    Path("knime.ini").write_bytes(ini)
    forest("register --knime . --config config.yml")
    entries = yaml.safe_load(Path("theirs.yml").read_text())
    assert list(entries) == ["org.example.other", EXTENSION_ID]
    assert entries["org.example.other"] == {"src": "/opt/other"}
    assert (Path("knime.ini").read_bytes(), Path("theirs.yml.bak").read_text()) == (ini, theirs)


def test_a_wrong_folder_or_a_broken_config_changes_nothing(forest):
    assert "no knime.ini" in forest("register --knime . --config config.yml", status=1).err
    assert not Path("config.yml").exists()
    Path("config.yml").write_text("a: [")
    assert "not valid YAML" in forest("register --config config.yml", status=1).err
    assert Path("config.yml").read_text() == "a: ["
