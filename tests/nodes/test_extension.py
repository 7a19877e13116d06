import subprocess
import sys
import tomllib
from html.parser import HTMLParser

import numpy as np
import pytest
import yaml

import forest_core
from forest_core.registration import EXTENSION_ID
from tests.conftest import REAL_BACKEND, ROOT
from tests.hosts import knime_host
from tests.samples import MARKUP, patients
from tools import node_reference


def test_every_node_has_help_and_an_icon_of_its_own(extension):
    assert len({(ROOT / node["icon_path"]).read_bytes() for node in extension.nodes.values()}) == 13
    assert all(
        node["short_description"] and len(node["full_description"]) > 60
        for node in extension.nodes.values()
    )


def test_every_dialog_opens_without_input(extension):
    for node_id, description in extension.nodes.items():
        node = extension.node(node_id)
        dialog = node.dialog(*[None] * len(description["input_port_specifier"]))
        assert set(dialog["schema"]["properties"]["model"]["properties"]) == set(node.settings)


def test_ids_and_versions_agree_everywhere(extension):
    assert (
        extension.id
        == EXTENSION_ID
        == next(iter(yaml.safe_load((ROOT / "config.yml").read_text())))
    )
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert extension.version == forest_core.__version__ == project["version"]


def test_loading_and_configuring_import_nothing_heavy():
    code = """
import sys
from tests.hosts import knime_host, standin
extension = standin.Extension(".")
data = knime_host.table({"x": [1.0], "y": ["a"]})
extension.node("oob_threshold_optimizer").dialog(extension.node("forest_learner").configure(data).outputs[0])
extension.node("threshold_creator").configure()
print(sorted({"numba", "sklearn", "scipy", "matplotlib", "rdkit"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "[]\n"


@pytest.mark.skipif(not REAL_BACKEND, reason="the stand-in runs nodes in this process")
def test_a_new_process_neither_compiles_nor_floods_the_log(learnt, training):
    with knime_host.Extension(ROOT) as fresh:
        result = fresh.node("forest_learner").set({"trees": 80}).execute(training)
    assert result.outputs[0].to_bytes() == learnt.outputs[0].to_bytes()
    assert len(result.log) < 20


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_markup_stays_text_in_every_view(run, tmp_path):
    features, state = patients()
    frame = features.rename(columns={"dose": MARKUP}).assign(
        **{f"y {MARKUP}": np.where(state == "ill", MARKUP, "_well")}
    )
    data = knime_host.table(frame, row_ids=[f"{MARKUP}{row}" for row in frame.index])
    learner = run("forest_learner", data, settings={"trees": 30})
    model, oob = learner.outputs[:2]
    optimizer, path = run("oob_threshold_optimizer", model), {"path": str(tmp_path / "m")}
    run("forest_model_writer", model, optimizer.outputs[0], settings=path)
    results = [learner, optimizer, run("kappa_scorer", oob), run("table_threshold_optimizer", oob)]
    results += [
        run("proximity_imputer", data),
        run("proximity_map", model, data),
        run("forest_model_reader", settings=path),
    ]
    for page in (Page(result.view) for result in results):
        assert "script" not in page.tags
        assert MARKUP[:27] in page.text


def test_the_node_reference_is_current():
    assert node_reference.PAGE.read_text(encoding="utf-8") == node_reference.reference()
