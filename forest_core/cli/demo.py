"""forest demo"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from forest_core.atomic import write_whole
from forest_core.cli import options
from forest_core.cli.score import say_score
from forest_core.cli.terminal import progress_bar, say
from forest_core.cli.tuning import say_cut
from forest_core.files.options import FileOptions
from forest_core.progress import part_of


def demo(
    report: Annotated[Path, Option(metavar="PAGE.html", help="Where to write the report.")] = Path(
        "forest-demo.html"
    ),
    compounds: Annotated[int, Option(min=500, max=10_000, help="How many to use.")] = 6000,
    save_data: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the labelled compounds.")
    ] = None,
) -> None:
    """Find a rare class among real molecules, before and after tuning the threshold."""
    import numpy as np
    import pyarrow as pa

    from forest_core.data.columns import take
    from forest_core.data.examples import ABOUT_PAINS, pains_compounds
    from forest_core.data.molecules import featurize
    from forest_core.data.recipe import Recipe
    from forest_core.engine.threads import thread_count
    from forest_core.files.writing import write_batches
    from forest_core.forest.learn import learn
    from forest_core.forest.settings import DEFAULTS
    from forest_core.forest.tuning import optimize_out_of_bag
    from forest_core.prediction.predictor import Predictor
    from forest_core.reports.forest import forest_section
    from forest_core.reports.page import render
    from forest_core.reports.score import score_section
    from forest_core.reports.threshold import threshold_section
    from forest_core.scoring.score import score

    options.check_outputs([report, save_data], [])
    threads = thread_count(-1)
    with progress_bar() as progress:
        table = pains_compounds(compounds, part_of(progress, 0, 0.6))
        features, y = featurize(list(table["smiles"]), Recipe()), table["label"]
        holdout, training = np.split(np.random.default_rng(0).permutation(len(y)), [len(y) // 4])
        forest = learn(
            take(features, training),
            y[training],
            DEFAULTS,
            target="label",
            threads=threads,
            progress=part_of(progress, 0.6, 0.9),
        )
        cut = optimize_out_of_bag(forest, progress=part_of(progress, 0.9, 0.95))
        probabilities = Predictor(forest, threads=threads).probabilities(
            take(features, holdout), part_of(progress, 0.95, 1)
        )
    say(ABOUT_PAINS)
    say(f"Trained on {len(training):,} compounds; {len(holdout):,} others were held out.")
    sections = []
    for threshold in (forest.threshold_at(0.5, cut), cut):
        result = score(y[holdout], threshold.apply(probabilities))
        title = (
            f"Holdout at {'the tuned threshold' if threshold is cut else 'the usual cut'}, "
            f"{threshold.value:.3g}"
        )
        sections.append(score_section(result, title))
        say("")
        say(title)
        say_score(result)
    sections[0] = replace(sections[0], lead=f"{ABOUT_PAINS} {sections[0].lead}")
    write_whole(report, render(*sections, threshold_section(cut), forest_section(forest)).encode())
    if save_data:
        write_batches(save_data, [pa.RecordBatch.from_pandas(table)], FileOptions())
    say("")
    say("The threshold was chosen out of bag, without the holdout:")
    say_cut(cut)
    say(f"Report: {report}")
