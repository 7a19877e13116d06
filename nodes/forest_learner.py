from functools import partial
from typing import TYPE_CHECKING, Any

import knime.extension as knext

from forest_core import limits
from forest_core.forest.settings import DEFAULTS, ForestSettings
from forest_core.progress import Progress, part_of
from nodes.shared import columns, settings
from nodes.shared.ports import MODEL, ModelPort, ModelSpec
from nodes.shared.running import CATEGORY, running

if TYPE_CHECKING:
    from forest_core.forest.model import ForestModel

IMPORTANCE = {"feature": "string", "importance": "double", "permutation importance": "double"}
SUMMARY = {
    **dict.fromkeys(("target", "model id"), "string"),
    **dict.fromkeys(("rows", "features", "classes", "trees", "subset size"), "int64"),
    **dict.fromkeys(("OOB error", "OOB AUC"), "double"),
    "warnings": "string",
}


class Criterion(knext.EnumParameterOptions):
    GINI = ("Gini", "As in the published protocol.")
    ENTROPY = ("Entropy", "Gives a rare class more say.")


class SubsetRule(knext.EnumParameterOptions):
    SQRT = ("Square root", "Of the number of features: 45 of 2,048.")
    LOG2 = ("Log2", "Of the number of features: 11 of 2,048. Did best on fingerprints.")
    FIXED = ("Fixed", "The number given below.")


class Method(knext.EnumParameterOptions):
    BOOTSTRAP = ("Bootstrap", "Rows are drawn with replacement.")
    STRATIFIED = ("Stratified", "Each class keeps its size in every bag.")
    BALANCED = (
        "Balanced",
        "Each class gets as many draws as the rarest. Probabilities then overstate it.",
    )


class ClassWeights(knext.EnumParameterOptions):
    NONE = ("None", "Every row counts the same.")
    BALANCED = ("Balanced", "Every class gets the same total weight.")


class Voting(knext.EnumParameterOptions):
    PROBABILITY = ("Mean probability", "The mean of the class shares in the leaves.")
    MAJORITY = (
        "Tree majority",
        "The share of trees that favour the class, as in KNIME's own forest.",
    )


@knext.parameter_group("Growth")
class Growth:
    max_depth = knext.IntParameter(
        "Depth limit", "The most splits above a leaf; 0 for no limit.", 0, min_value=0
    )
    min_leaf_rows = knext.IntParameter(
        "Rows per leaf",
        "The fewest distinct rows in a leaf.",
        DEFAULTS.min_samples_leaf,
        min_value=1,
    )
    criterion = knext.EnumParameter(
        "Split criterion", "How splits are scored.", DEFAULTS.criterion.upper(), Criterion
    )
    tune_features = knext.BoolParameter(
        "Search for the subset size",
        "Try a quarter of the square root up to four times it, and keep the size with the best "
        "out-of-bag average precision.",
        False,
    )
    subset_rule = knext.EnumParameter(
        "Features per split",
        "The size of the random subset drawn at each split.",
        str(DEFAULTS.max_features).upper(),
        SubsetRule,
    ).rule(knext.OneOf(tune_features, [True]), knext.Effect.DISABLE)
    subset_size = knext.IntParameter(
        "Fixed size", "The number of features drawn at each split.", 15, min_value=1
    ).rule(knext.OneOf(subset_rule, ["FIXED"]), knext.Effect.SHOW)


@knext.parameter_group("Sampling")
class Sampling:
    method = knext.EnumParameter(
        "Bags", "How each tree's rows are drawn.", DEFAULTS.sampling.upper(), Method
    )
    class_weights = knext.EnumParameter(
        "Class weights",
        "How much each row counts.",
        (DEFAULTS.class_weight or "none").upper(),
        ClassWeights,
    )
    group_column = settings.group_column(
        "Rows with the same value (a scaffold, patient or plate) leave the bag together, so "
        "out-of-bag figures describe new groups. A row with a missing value is a group of its own."
    )


@knext.node(
    "Forest Learner",
    knext.NodeType.LEARNER,
    "icons/forest_learner.png",
    CATEGORY,
    id="forest_learner",
)
@knext.input_table(
    "Training data", "Rows with a class and features. Features may have missing cells."
)
@knext.output_port("Model", "The forest, with its out-of-bag probabilities.", MODEL)
@knext.output_table(
    "Out-of-bag predictions", "The input, with what the trees that did not see a row say of it."
)
@knext.output_table("Importance", "One row per feature, and per position of a fingerprint.")
@knext.output_table("Summary", "One row: counts, out-of-bag figures and any warnings.")
@knext.output_view("Forest", "Out-of-bag error by trees, ROC, importance and the subset search.")
class ForestLearner:
    """Grows a random forest on fingerprints, numbers and categories, with gaps allowed.

    Each tree learns from a random sample of the rows. The trees that did not see a row give it an
    honest, *out-of-bag* (OOB) probability. When a class is rare, connect the model to the
    **OOB Threshold Optimizer**: at the usual cut of 0.5, a forest finds few rare rows.

    Bit vectors, byte vectors, numbers, booleans and text can be mixed. Text with a different value
    in nearly every row is left out, and so are rows without a class or without their fingerprint.

    The flow variable `OOB error` is the share of rows whose most probable class is wrong.

    Method: Breiman, *Random Forests*, Machine Learning 45, 2001.
    """

    target = knext.ColumnParameter(
        "Target", "The column of classes.", port_index=0, column_filter=columns.is_plain
    )
    features = settings.features(
        "The columns to learn from. The target and the group column are never used."
    )
    trees = knext.IntParameter(
        "Trees",
        "More trees give steadier probabilities.",
        DEFAULTS.n_estimators,
        min_value=1,
        max_value=limits.TREES,
    )
    seed = settings.seed()
    keep_training_rows = knext.BoolParameter(
        "Keep training rows",
        "Store the features and RowIDs in the model, as the class vote needs. Anyone who gets "
        "the model can read them.",
        False,
    )
    permutation_importance = knext.BoolParameter(
        "Permutation importance",
        "Also measure how much out-of-bag predictions suffer when a feature is shuffled. Slower.",
        False,
    )
    voting = knext.EnumParameter(
        "Voting", "How the trees are combined.", DEFAULTS.voting.upper(), Voting, is_advanced=True
    )
    threads = settings.threads()
    growth = Growth()
    sampling = Sampling()

    def configure(
        self, context: knext.ConfigurationContext, schema: knext.Schema
    ) -> tuple[Any, ...]:
        group = self.sampling.group_column
        self.target = columns.target_or_guess(
            context, self.target, columns.guess_target(schema, [group])
        )
        target = columns.required(schema, self.target, "target", columns.is_plain)
        columns.check_optional(schema, group, "group", columns.is_group)
        columns.feature_names(self.features, schema, self.target, group)
        context.flow_variables["OOB error"] = 0.0
        spec = ModelSpec(target.name, str(columns.plain_type(target)))
        return spec, None, columns.schema_of(IMPORTANCE), columns.schema_of(SUMMARY)

    def execute(self, context: knext.ExecutionContext, table: knext.Table) -> tuple[Any, ...]:
        with running(context) as progress:
            from forest_core.engine.threads import interruptible, thread_count
            from forest_core.forest.learn import check_row_count, learn
            from forest_core.reports.forest import forest_section
            from forest_core.reports.page import render
            from nodes.shared.tables import read_table, row_ids

            check_row_count(table.num_rows)
            group = columns.chosen(self.sampling.group_column)
            names = columns.feature_names(self.features, table.schema, self.target, group)
            data = read_table(table, [*names, self.target, group], part_of(progress, 0, 0.05))
            job = partial(
                learn,
                {name: data[name] for name in names},
                data[self.target],
                self._settings(),
                target=self.target,
                groups=data[group] if group else None,
                row_ids=row_ids(table) if self.keep_training_rows else None,
                threads=thread_count(self.threads),
            )
            model = interruptible(job, part_of(progress, 0.05, 0.95))
            context.flow_variables["OOB error"] = model.oob_error
            tables = _tables(model, table, part_of(progress, 0.95, 1))
            return ModelPort.of(model), *tables, knext.view_html(render(forest_section(model)))

    def _settings(self) -> ForestSettings:
        growth, sampling = self.growth, self.sampling
        subset = growth.subset_size if growth.subset_rule == "FIXED" else growth.subset_rule.lower()
        return ForestSettings(
            n_estimators=self.trees,
            max_features="oob" if growth.tune_features else subset,
            max_depth=growth.max_depth,
            min_samples_leaf=growth.min_leaf_rows,
            criterion=growth.criterion.lower(),
            class_weight=sampling.class_weights.lower(),
            sampling=sampling.method.lower(),
            voting=self.voting.lower(),
            permutation_importance=self.permutation_importance,
            keep_training_rows=self.keep_training_rows,
            random_state=self.seed,
        )


def _tables(model: "ForestModel", table: knext.Table, progress: Progress) -> tuple[Any, ...]:
    from forest_core.data.names import out_of_bag_names
    from nodes.shared.tables import appended, new_table, one_row, sliced

    names = model.schema.feature_names()
    permuted = (
        [None] * len(names)
        if model.permutation_importance is None
        else model.permutation_importance
    )
    summary = (
        *(model.target, model.id),
        *(
            len(model.labels),
            len(names),
            len(model.classes),
            model.settings.n_estimators,
            model.subset_size,
        ),
        *(model.oob_error, model.oob_auc),
        "\n".join(model.warnings),
    )
    return (
        appended(
            table,
            out_of_bag_names(model.target, model.classes),
            sliced(model.out_of_bag_columns()),
            progress,
        ),
        new_table(IMPORTANCE, [names, model.importance, permuted]),
        one_row(SUMMARY, summary),
    )
