"""The workflow that tunes a threshold for any model's probabilities."""

from tools.workflows import file_nodes, our_nodes, stock_nodes, synthetic
from tools.workflows.graph import Workflow
from tools.workflows.synthetic import PREDICTION, PROBABILITY, TARGET

ABOUT = """\
Tuning another model's probabilities

Half of the rows choose the threshold, and the other half show what it gains over the model's own \
calls at 0.5. Compare the views of the two Kappa Scorers. The table already has a prediction \
column, so the name of the Threshold Applier's ends in (#1).

The example data are synthetic: seeded random numbers shaped like a predictor's output. No model \
made them.

For your own model, put its predictor or an X-Aggregator in place of the CSV Reader, with the \
class probabilities turned on, and choose the columns again. The probabilities must be for rows \
that the model did not learn from."""


def build() -> Workflow:
    file = file_nodes.DataFile("probabilities.csv")
    files = {file.name: synthetic.probabilities(1200, seed=2)}
    flow = Workflow("3_Tuning_another_model", ABOUT, files)
    (table,) = flow.add(file_nodes.csv_reader(file), "Classes and\nprobabilities", (0, 1))
    tune, test = flow.add(
        stock_nodes.partitioning(TARGET, 0.5), "Half to tune,\nhalf to test", (1, 1), table
    )
    cut, *_ = flow.add(our_nodes.table_optimizer(TARGET, PROBABILITY), "Best kappa", (2, 0), tune)
    (tuned,) = flow.add(
        our_nodes.threshold_applier(PROBABILITY), "At the tuned cut", (3, 1), cut, test
    )
    flow.add(our_nodes.scorer(TARGET, PREDICTION, PROBABILITY), "Before tuning", (4, 2), test)
    scorer = our_nodes.scorer(TARGET, f"{PREDICTION} (#1)", PROBABILITY)
    flow.add(scorer, "After tuning", (4, 1), tuned)
    return flow
