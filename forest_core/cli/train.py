"""forest train"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from forest_core.atomic import write_whole
from forest_core.cli import options, tuning
from forest_core.cli.terminal import print_json, progress_bar, say
from forest_core.data.recipe import Recipe
from forest_core.files.options import FileOptions
from forest_core.forest.settings import DEFAULTS, ForestSettings
from forest_core.notes import listed
from forest_core.progress import part_of
from forest_core.thresholds.metrics import FALSE_NEGATIVE_COST, FALSE_POSITIVE_COST


@options.reads_files
def train(
    file: FileOptions,
    data: options.Data,
    target: Annotated[str, Option(metavar="COL", help="The column of classes.")],
    model: Annotated[Path, Option(metavar="FILE", help="Where to store the forest and threshold.")],
    smiles: options.Smiles = None,
    ignore: options.Ignore = None,
    positive: options.Positive = None,
    trees: Annotated[int, Option(help="The number of trees.")] = DEFAULTS.n_estimators,
    seed: options.Seed = DEFAULTS.random_state,
    report: options.Report = None,
    as_json: options.AsJson = False,
    feature: Annotated[
        list[str] | None,
        Option(
            metavar="COL",
            help=(
                "A feature column, beside the fingerprint or in place of all columns. Can "
                "be repeated."
            ),
        ),
    ] = None,
    radius: Annotated[int, Option(help="Of the Morgan fingerprint.")] = Recipe.radius,
    bits: Annotated[int, Option(help="The fingerprint's length.")] = Recipe.bits,
    counts: Annotated[
        bool, Option("--counts", help="Count substructures rather than note them.")
    ] = False,
    descriptors: Annotated[
        bool, Option("--descriptors", help="Add ten RDKit descriptors.")
    ] = False,
    group: tuning.Group = None,
    group_by_scaffold: Annotated[
        bool, Option("--group-by-scaffold", help="Use Murcko scaffolds as groups.")
    ] = False,
    max_depth: Annotated[int, Option(help="0 for no limit.")] = 0,
    min_leaf_rows: Annotated[
        int, Option(help="The fewest rows in a leaf.")
    ] = DEFAULTS.min_samples_leaf,
    criterion: Annotated[
        str, Option(metavar="gini|entropy", help="How splits are scored.")
    ] = DEFAULTS.criterion,
    subset: Annotated[
        str, Option(metavar="sqrt|log2|oob|N", help="Features drawn per split; oob searches.")
    ] = str(DEFAULTS.max_features),
    sampling: Annotated[
        str, Option(metavar="bootstrap|stratified|balanced", help="How bags are drawn.")
    ] = DEFAULTS.sampling,
    class_weights: Annotated[
        str,
        Option(metavar="none|balanced", help="Balanced gives each class the same total weight."),
    ] = DEFAULTS.class_weight or "none",
    voting: Annotated[
        str, Option(metavar="probability|majority", help="How trees are combined.")
    ] = DEFAULTS.voting,
    permutation_importance: Annotated[
        bool, Option("--permutation-importance", help="Add it to the report.")
    ] = False,
    keep_training_rows: Annotated[
        bool, Option("--keep-training-rows", help="Store them in the model, for the class vote.")
    ] = False,
    metric: tuning.MetricName = "kappa",
    search: tuning.Search = "smooth",
    grid: tuning.Grid = None,
    false_positive_cost: tuning.Cost = FALSE_POSITIVE_COST,
    false_negative_cost: tuning.Cost = FALSE_NEGATIVE_COST,
    threads: options.Threads = 0,
) -> None:
    """Grow a forest, choose its threshold out of bag, and store both."""
    from forest_core.data.labels import encode_labels, find_class, label_text
    from forest_core.data.molecules import DESCRIPTORS, RDKIT_VERSION, scaffolds
    from forest_core.engine.threads import thread_count
    from forest_core.files.cells import read_cells
    from forest_core.files.reading import check_columns
    from forest_core.forest.learn import learn
    from forest_core.forest.tuning import optimize_out_of_bag
    from forest_core.reports.forest import forest_section
    from forest_core.reports.page import render
    from forest_core.reports.threshold import threshold_section
    from forest_core.screening.features import fingerprint_table
    from forest_core.storage.models import model_to_bytes

    if not smiles and (counts or descriptors or group_by_scaffold):
        raise BadParameter("--counts, --descriptors and --group-by-scaffold need --smiles.")
    if group and group_by_scaffold:
        raise BadParameter("Give --group or --group-by-scaffold, not both.")
    options.check_outputs([model, report], [data])
    choice = tuning.threshold_choice(metric, search, grid, false_positive_cost, false_negative_cost)
    settings = ForestSettings(
        n_estimators=trees,
        max_features=int(subset) if subset.isdecimal() else subset,
        max_depth=max_depth,
        min_samples_leaf=min_leaf_rows,
        criterion=criterion,
        class_weight=class_weights,
        sampling=sampling,
        voting=voting,
        permutation_importance=permutation_importance,
        keep_training_rows=keep_training_rows,
        random_state=seed,
    )
    with progress_bar() as progress:
        cells = read_cells(data, file, part_of(progress, 0, 0.05))
        special = [target, smiles, group, *(ignore or ())]
        check_columns(cells.table, [*special, *(feature or ()), *file.nominal])
        (y,) = cells.labels(target)
        if positive is not None:
            find_class(encode_labels(y, f"the target '{target}'").classes, positive)
        names = feature or ([] if smiles else cells.names_except(special))
        columns = cells.features(name for name in names if name not in special)
        recipe, cores = None, thread_count(threads)
        groups = cells.text(group).to_pylist() if group else None
        if smiles:
            extra = DESCRIPTORS if descriptors else ()
            recipe = Recipe(Recipe.column, smiles, radius, bits, counts, extra, RDKIT_VERSION)
            if clash := set(columns) & {recipe.column, *extra}:
                raise ValueError(
                    f"--smiles also makes a column named {listed(clash)}. Rename yours."
                )
            columns = (
                fingerprint_table(cells, recipe, cores, part_of(progress, 0.05, 0.4)) | columns
            )
            groups = scaffolds(cells.text(smiles).to_pylist()) if group_by_scaffold else groups
        forest = learn(
            columns,
            y,
            settings,
            target=target,
            groups=groups,
            threads=cores,
            progress=part_of(progress, 0.4 if smiles else 0.05, 0.95),
        )
        forest = replace(forest, recipe=recipe)
        cut = optimize_out_of_bag(
            forest, positive, **choice, random_state=seed, progress=part_of(progress, 0.95, 1)
        )
        write_whole(model, model_to_bytes(forest, cut))
        if report:
            write_whole(report, render(threshold_section(cut), forest_section(forest)).encode())
    if as_json:
        about = {
            "rows": len(forest.labels),
            "features": forest.schema.n_features,
            "model_id": forest.id,
        }
        print_json(
            about | {"oob_kappa": cut.kappa, "oob_error": forest.oob_error} | tuning.cut_facts(cut)
        )
    else:
        say(
            f"Trained {trees:,} trees on {len(forest.labels):,} rows; out-of-bag AUC "
            f"{cut.ranking.auc:.3f}."
        )
        tuning.say_cut(cut)
        say(
            f"Stored the model for '{label_text(cut.positive)}' in {model}"
            + (f", and the report in {report}" if report else "")
        )
