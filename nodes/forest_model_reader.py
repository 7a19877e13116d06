from typing import Any

import knime.extension as knext

from forest_core.notes import warn
from nodes.shared import paths
from nodes.shared.ports import MODEL, THRESHOLD, ModelPort, ThresholdPort
from nodes.shared.running import CATEGORY, running


@knext.node(
    "Forest Model Reader",
    knext.NodeType.SOURCE,
    "icons/forest_model_reader.png",
    CATEGORY,
    id="forest_model_reader",
)
@knext.output_port("Model", "The forest.", MODEL)
@knext.output_port("Threshold", "Its threshold, or 0.5 if the file has none.", THRESHOLD)
@knext.output_view("Model file", "What the file holds, and the columns that the model needs.")
class ForestModelReader:
    """Reads a forest and its threshold from a file.

    The file can come from the **Forest Model Writer**, from `forest train` or from Python. A model
    trained with `--smiles` needs a column named `fingerprint`, made by the recipe in the view.

    The file holds plain numbers and text. Reading it runs no code.
    """

    path = paths.path_setting()

    def configure(self, context: knext.ConfigurationContext) -> tuple[None, None]:
        paths.check_path(self.path)
        return None, None  # an earlier node may still have to write the file

    def execute(self, context: knext.ExecutionContext) -> tuple[Any, ...]:
        with running(context):
            from forest_core.reports.forest import model_file_section
            from forest_core.reports.page import render
            from forest_core.storage.files import read_stored
            from forest_core.storage.models import model_from_bytes

            model, threshold = model_from_bytes(read_stored(paths.resolved(self.path, context)))
            view = knext.view_html(render(model_file_section(model, threshold)))
            if threshold is None:
                warn(
                    "The file holds no threshold, so the second port has 0.5 for the rarest class."
                )
            return ModelPort.of(model), ThresholdPort.of(threshold or model.threshold_at(0.5)), view
