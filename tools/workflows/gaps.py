"""The workflow that imputes, learns, predicts and maps."""

from tools.workflows import file_nodes, our_nodes, stock_nodes, synthetic
from tools.workflows.graph import Workflow
from tools.workflows.synthetic import PREDICTION, PROBABILITY, TARGET

ABOUT = f"""\
A table with gaps

The table is split first, so that no test row helps to fill a training row. The Proximity Imputer \
fills the training part from similar rows, and Proximity Imputer (Apply) fills the test part from \
the same donors without reading its class. The view of the Proximity Map shows which rows the \
forest finds alike, and which stand apart from their class.

The example data are synthetic: seeded random numbers under chemical names, with about \
{synthetic.GAP_SHARE:.0%} of the feature cells removed at random.

For your own data, choose the file in the CSV Reader, and the class column in the partitioning, \
the imputer, the learner and the scorer. Every column but id is a feature."""


def build() -> Workflow:
    file = file_nodes.DataFile("measurements.csv")
    flow = Workflow("2_Table_with_gaps", ABOUT, {file.name: synthetic.measurements(800, seed=1)})
    features = our_nodes.all_but("id")
    (table,) = flow.add(file_nodes.csv_reader(file), "Numbers, a category\nand gaps", (0, 1))
    train, test = flow.add(
        stock_nodes.partitioning(TARGET, 0.7), "70% to train,\n30% to test", (1, 1), table
    )
    filled_train, imputer = flow.add(
        our_nodes.imputer(TARGET, features), "Fill the training part", (2, 1), train
    )
    (filled_test,) = flow.add(
        our_nodes.imputer_apply(), "Fill the test part", (3, 2), imputer, test
    )
    model, *_ = flow.add(
        our_nodes.learner(TARGET, features), "Learn from the\nfilled rows", (3, 1), filled_train
    )
    cut, *_ = flow.add(our_nodes.oob_optimizer(), "Best kappa\nout of bag", (4, 1), model)
    (predicted,) = flow.add(
        our_nodes.thresholded_predictor(), "At the tuned cut", (5, 2), model, cut, filled_test
    )
    scorer = our_nodes.scorer(TARGET, PREDICTION, PROBABILITY)
    flow.add(scorer, "Score the test part", (6, 2), predicted)
    flow.add(our_nodes.proximity_map(), "Map the training part", (4, 0), model, filled_train)
    return flow
