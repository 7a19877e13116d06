import numpy as np
import pyarrow as pa
import pytest

from forest_core import ProximityImputer
from tests.hosts.knime_host import NodeError, table
from tests.samples import patients


@pytest.mark.parametrize(
    ("target", "method"), [("state", "LEAK_FREE"), ("state", "CLASSIC"), ("<none>", "LEAK_FREE")]
)
def test_imputer_nodes_agree_with_python(run, clinic, target, method):
    result = run(
        "proximity_imputer", clinic, settings={"target": target, "method": method, "trees": 20}
    )
    (features, state), python = patients(), ProximityImputer(method.lower(), n_estimators=20)
    expected = (
        python.fit_transform(features, state)
        if target == "state"
        else python.fit_transform(features.assign(state=state))
    )
    assert result.outputs[0].types == clinic.types
    assert result.outputs[0].to_arrow().select(list(features)).to_pydict() == expected[
        list(features)
    ].to_dict("list")
    assert bool(result.warnings) == (method == "CLASSIC")

    new = patients(30, 0.4, 1)[0].assign(state="ill")
    applied = run("proximity_imputer_apply", result.outputs[1], table(new, batch_rows=4)).outputs[0]
    assert applied.to_arrow().select(list(new)).to_pydict() == python.transform(new).to_dict("list")


def test_filled_cells_are_named_and_observed_ones_are_exact(run):
    big = [2**60 + each for each in range(11)]
    columns = {
        "big": [None, *big],
        "small": pa.array([None, None, *range(10)], pa.int32()),
        "x": [*np.arange(11.0), np.nan],
    }
    filled, imputer = run(
        "proximity_imputer", table(columns, batch_rows=5), settings={"mark_filled": True}
    ).outputs
    output = filled.to_arrow()
    assert output["Filled cells"].to_pylist() == ["big, small", "small", *[""] * 9, "x"]
    assert output["big"].to_pylist()[1:] == big
    assert filled.types["small"] == "Int"
    empty = table({name: output[name][:0] for name in columns})
    assert run("proximity_imputer_apply", imputer, empty).outputs[0].types == empty.types
    with pytest.raises(NodeError, match="'big'"):
        run("proximity_imputer_apply", imputer, table({"x": [1.0]}))


def test_the_map_names_neighbours_by_row_id_and_says_when_it_samples(run, model, training):
    result = run("proximity_map", model, training, settings={"max_distance_rows": 600})
    places, distances = (port.to_pandas() for port in result.outputs)
    assert result.warnings == []
    assert list(distances.index) == list(distances) == list(places.index)
    looked_up = [distances.loc[row, other] for row, other in places["Nearest neighbour"].items()]
    assert looked_up == places["Nearest neighbour distance"].tolist()

    sampled = run(
        "proximity_map", model, training, settings={"max_distance_rows": 40, "all_trees": True}
    )
    assert sampled.outputs[1].to_pandas().shape == (40, 40)
    assert "All trees are counted" in sampled.warnings[0]
    assert "sample of 40 of the 600" in sampled.warnings[0]
