"""The workflow that scores a file with a stored model, headless."""

from tools.workflows import file_nodes, our_nodes, sources, synthetic
from tools.workflows.file_nodes import PATH_SUFFIX, DataFile
from tools.workflows.graph import Workflow

ABOUT = """\
Batch scoring from a model file

Scores a CSV file with a model from the Forest Model Writer or from the command forest train. The \
file needs the model's feature columns. Three workflow variables say where things are:
model_path: a local path; a relative one starts in the workflow's data area
input_url: the rows to score, such as file:///data/rows.csv
output_url: the file to write, which is replaced if it exists

Set them in a headless run like this: -workflow.variable=input_url,file:///data/rows.csv,String
Always set output_url there, or the result stays in a temporary copy of the workflow. Until the \
first node has run, the CSV Reader warns of an unknown variable.

The example rows, and those that the example model learnt from, are synthetic: seeded random \
numbers under chemical names."""

_DATA_AREA = "knime://knime.workflow/data/"


def build() -> Workflow:
    rows = DataFile("new_rows.csv", f"input_url{PATH_SUFFIX}")
    result = DataFile("predictions.csv", f"output_url{PATH_SUFFIX}")
    files = {
        sources.MODEL: sources.model(),
        rows.name: synthetic.measurements(200, seed=3, labelled=False),
    }
    urls = {"input_url": _DATA_AREA + rows.name, "output_url": _DATA_AREA + result.name}
    flow = Workflow("4_Batch_scoring", ABOUT, files, {"model_path": sources.MODEL, **urls})
    (paths,) = flow.add(file_nodes.urls_to_paths(*urls), "URLs to\npath variables", (0, 1))
    (table,) = flow.add(file_nodes.csv_reader(rows), "From input_url", (1, 1), variables_from=paths)
    model, cut = flow.add(
        our_nodes.model_reader(sources.MODEL, "model_path"), "From model_path", (1, 0)
    )
    (predicted,) = flow.add(
        our_nodes.thresholded_predictor(), "At the stored cut", (2, 1), model, cut, table
    )
    flow.add(file_nodes.csv_writer(result), "To output_url", (3, 1), predicted)
    return flow
