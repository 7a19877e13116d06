from dataclasses import replace
from typing import TYPE_CHECKING

import knime.extension as knext

from forest_core.atomic import write_whole
from forest_core.data.recipe import Recipe
from forest_core.data.schema import FINGERPRINT
from nodes.shared import paths
from nodes.shared.ports import MODEL, THRESHOLD, ModelPort, ModelSpec, ThresholdPort, ThresholdSpec
from nodes.shared.running import CATEGORY, running

if TYPE_CHECKING:
    from forest_core.forest.model import ForestModel


class Fingerprint(knext.EnumParameterOptions):
    UNCHANGED = (
        "As the model has it",
        "A model trained in KNIME does not know how its fingerprint was made.",
    )
    MORGAN = ("Morgan bits", "From the RDKit Fingerprint node, without chirality.")
    MORGAN_COUNTS = (
        "Morgan counts",
        "From the RDKit Count-Based Fingerprint node, without chirality.",
    )


@knext.node(
    "Forest Model Writer",
    knext.NodeType.SINK,
    "icons/forest_model_writer.png",
    CATEGORY,
    id="forest_model_writer",
)
@knext.input_port("Model", "A forest.", MODEL)
@knext.input_port("Threshold", "Its threshold.", THRESHOLD)
class ForestModelWriter:
    """Writes a forest and its threshold to one file.

    The **Forest Model Reader**, the command `forest predict` and Python's `load` all read it. To
    screen SMILES from the command line, say here how the fingerprint was made.

    The file appears only when it is complete. A file that is not a model is never replaced.
    """

    path = paths.path_setting()
    overwrite = knext.BoolParameter(
        "Replace an existing model", "If off, the node fails when the file exists.", True
    )
    fingerprint = knext.EnumParameter(
        "Fingerprint recipe",
        "How the model's fingerprint column was made.",
        "UNCHANGED",
        Fingerprint,
    )
    radius = knext.IntParameter(
        "Radius", "As set in the fingerprint node.", Recipe.radius, min_value=0, max_value=10
    ).rule(knext.OneOf(fingerprint, ["UNCHANGED"]), knext.Effect.HIDE)

    def configure(
        self, context: knext.ConfigurationContext, model: ModelSpec, threshold: ThresholdSpec
    ) -> None:
        paths.check_path(self.path)

    def execute(
        self, context: knext.ExecutionContext, port: ModelPort, threshold: ThresholdPort
    ) -> None:
        with running(context):
            from forest_core.prediction.predictor import check_threshold
            from forest_core.storage.files import is_stored
            from forest_core.storage.models import model_to_bytes

            path, model, cut = paths.resolved(self.path, context), port.load(), threshold.load()
            check_threshold(model, cut)
            if path.is_file() and not self.overwrite:
                raise ValueError(f"'{path}' exists, and 'Replace an existing model' is off.")
            if path.is_file() and path.stat().st_size and not is_stored(path):
                raise ValueError(
                    f"'{path}' exists and is not a model file, so it was left as it is."
                )
            if self.fingerprint != "UNCHANGED":
                model = replace(model, recipe=self._recipe(model))
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, model_to_bytes(model, cut))

    def _recipe(self, model: "ForestModel") -> Recipe:
        found = [column for column in model.schema.columns if column.kind == FINGERPRINT]
        if len(found) != 1:
            raise ValueError(
                f"A recipe needs a model with one fingerprint column, not {len(found)}."
            )
        counts = self.fingerprint == "MORGAN_COUNTS"
        return Recipe(found[0].name, radius=self.radius, bits=found[0].width, counts=counts)
