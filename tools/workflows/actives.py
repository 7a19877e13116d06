"""The workflow from SMILES to scores before and after tuning."""

from forest_core.data.recipe import Recipe
from tools.workflows import file_nodes, our_nodes, sources, stock_nodes
from tools.workflows.graph import Workflow

ABOUT = """\
Finding actives from SMILES

When actives are rare, a forest that ranks well still calls nearly everything inactive. The OOB \
Threshold Optimizer chooses a better cut from the training part alone. Execute all, then compare \
the views of the two Kappa Scorers: the AUC is the same, but kappa and recall are not.

The example molecules are WEHI screening compounds that ship with RDKit. Their labels come from \
rules, RDKit's PAINS filters, and not from an assay; "PAINS" plays the rare active class.

For your own data, choose the file in the CSV Reader. With columns named smiles and label, only \
the probability column of the scorers has to be chosen again.
Needs the RDKit nodes and KNIME's chemistry types."""


def build() -> Workflow:
    flow = Workflow("1_Finding_actives", ABOUT, {sources.MOLECULES: sources.molecules()})
    recipe = Recipe()
    reader = file_nodes.csv_reader(file_nodes.DataFile(sources.MOLECULES))
    (text,) = flow.add(reader, "id, smiles, label", (0, 1))
    (smiles,) = flow.add(stock_nodes.smiles_cast("smiles"), "Text to SMILES", (1, 1), text)
    molecules, _ = flow.add(
        stock_nodes.rdkit_molecule("smiles", "molecule"),
        "Unreadable rows go\nto the lower port",
        (2, 1),
        smiles,
    )
    (table,) = flow.add(
        stock_nodes.morgan_fingerprint("molecule", recipe),
        f"Morgan, radius {recipe.radius},\n{recipe.bits:,} bits",
        (3, 1),
        molecules,
    )
    train, test = flow.add(
        stock_nodes.partitioning("label", 0.7), "70% to train,\n30% to test", (4, 1), table
    )
    learner = our_nodes.learner("label", our_nodes.only(recipe.column))
    model, *_ = flow.add(learner, "Learn from the\nfingerprint", (5, 0), train)
    cut, *_ = flow.add(our_nodes.oob_optimizer(), "Best kappa\nout of bag", (6, 0), model)
    (plain,) = flow.add(our_nodes.predictor(), "Most probable class", (7, 2), model, test)
    (tuned,) = flow.add(
        our_nodes.thresholded_predictor(), "At the tuned cut", (7, 1), model, cut, test
    )
    scorer = our_nodes.scorer("label", "Prediction (label)", "P (label=PAINS)")
    flow.add(scorer, "Before tuning", (8, 2), plain)
    flow.add(scorer, "After tuning", (8, 1), tuned)
    return flow
