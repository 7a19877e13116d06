from functools import partial
from typing import Any

import knime.extension as knext

from forest_core import limits
from forest_core.progress import part_of
from forest_core.proximity.defaults import IMPUTER_ROUNDS, IMPUTER_TREES
from nodes.shared import columns, filling, settings
from nodes.shared.ports import IMPUTER, ImputerPort, ImputerSpec
from nodes.shared.running import CATEGORY, running


class Method(knext.EnumParameterOptions):
    LEAK_FREE = (
        "Leak-free",
        "Starts from overall medians and modes, and finds a row's donors only through trees that "
        "did not learn from it.",
    )
    CLASSIC = (
        "Classic",
        "Starts from the medians and modes of the row's class. That writes the class into the "
        "cells, so later out-of-bag figures are too good.",
    )


@knext.node(
    "Proximity Imputer",
    knext.NodeType.MANIPULATOR,
    "icons/proximity_imputer.png",
    CATEGORY,
    id="proximity_imputer",
)
@knext.input_table("Data", "A table with missing cells.")
@knext.output_table(
    "Filled data", "The same table with its gaps filled. Types and observed cells are unchanged."
)
@knext.output_port(
    "Imputer", "Fills new rows. It holds the observed values of this table.", IMPUTER
)
@knext.output_view("Imputation", "Convergence, and the gaps per column.")
class ProximityImputer:
    """Fills missing cells from the rows that a forest finds similar.

    Each round grows a forest and replaces every gap by the proximity-weighted mean, or the
    heaviest category, of the rows that have a value. Rounds stop when the change no longer shrinks
    by a tenth. Fill test data with **Proximity Imputer (Apply)**, which reads no class.

    Fingerprints help to find similar rows but are not filled. NaN counts as missing.

    Weights: Rhodes, Cutler and Moon, *Geometry- and Accuracy-Preserving Random Forest
    Proximities*, 2023.
    """

    target = knext.ColumnParameter(
        "Target",
        "The column of classes, which is never filled. With none, the forest learns to tell real "
        "rows from shuffled ones.",
        port_index=0,
        column_filter=columns.is_plain,
        include_none_column=True,
    )
    features = settings.features("The columns to fill and to judge similarity by.")
    method = knext.EnumParameter(
        "Method", "How gaps are started and donors weighted.", "LEAK_FREE", Method
    )
    mark_filled = filling.mark_filled()
    seed = settings.seed()
    trees = knext.IntParameter(
        "Trees per round",
        "More trees give steadier values.",
        IMPUTER_TREES,
        min_value=1,
        max_value=limits.TREES,
        is_advanced=True,
    )
    max_rounds = knext.IntParameter(
        "Most rounds",
        "The limit if the values do not settle.",
        IMPUTER_ROUNDS,
        min_value=1,
        is_advanced=True,
    )
    correction = knext.BoolParameter(
        "Linear correction",
        "For the leak-free method: adjust the donors' mean by how the row differs from them in "
        "correlated columns.",
        True,
        is_advanced=True,
    )
    threads = settings.threads()

    def configure(
        self, context: knext.ConfigurationContext, schema: knext.Schema
    ) -> tuple[Any, ...]:
        guess = columns.guess_target(schema, integers=False)
        self.target = columns.target_or_guess(context, self.target, guess) or columns.NONE
        columns.check_optional(schema, self.target, "target", columns.is_plain)
        if self.method == "CLASSIC" and not columns.chosen(self.target):
            raise knext.InvalidParametersError("The classic method needs a target.")
        columns.feature_names(self.features, schema, self.target)
        return filling.filled_schema(schema, self.mark_filled), ImputerSpec()

    def execute(self, context: knext.ExecutionContext, table: knext.Table) -> tuple[Any, ...]:
        with running(context) as progress:
            from forest_core.engine.threads import interruptible, thread_count
            from forest_core.proximity.impute import impute
            from forest_core.reports.imputation import imputation_section
            from forest_core.reports.page import render
            from nodes.shared.tables import changed, read_table

            target = columns.chosen(self.target)
            names = columns.feature_names(self.features, table.schema, target)
            data = read_table(table, [*names, target], part_of(progress, 0, 0.05))
            job = partial(
                impute,
                {name: data[name] for name in names},
                data[target] if target else None,
                method=self.method.lower(),
                n_trees=self.trees,
                max_rounds=self.max_rounds,
                correct=self.correction,
                seed=self.seed,
                threads=thread_count(self.threads),
            )
            result = interruptible(job, part_of(progress, 0.05, 0.95))
            output = changed(
                table,
                lambda batch, rows, _: filling.filled_batch(
                    batch, [each.within(rows) for each in result.fillings], self.mark_filled
                ),
                part_of(progress, 0.95, 1),
            )
            return (
                output,
                ImputerPort.of(result.imputer),
                knext.view_html(render(imputation_section(result))),
            )
