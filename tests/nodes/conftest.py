import pytest

from tests.hosts.knime_host import bit_vectors, table
from tests.samples import fingerprints, patients


@pytest.fixture(scope="session")
def run(extension):
    """Execute a node, and check what every execution must hold."""

    def execute(node_id, *inputs, settings=None):
        result = extension.node(node_id).set(settings or {}).execute(*inputs)
        assert not [each for each in result.warnings if "configure and from execute differ" in each]
        shares = [share for share, _ in result.progress]
        assert shares == sorted(shares)
        assert shares[-1] == 1
        assert bool(result.view) == bool(extension.nodes[node_id]["views"])
        return result

    return execute


def compounds(seed):
    bits, activity = fingerprints(seed=seed)
    return table({"fp": bit_vectors(bits), "activity": activity}, batch_rows=250)


@pytest.fixture(scope="session")
def training():
    return compounds(0)


@pytest.fixture(scope="session")
def holdout():
    return compounds(1)


@pytest.fixture(scope="session")
def learnt(run, training):
    return run("forest_learner", training, settings={"trees": 80})


@pytest.fixture(scope="session")
def model(learnt):
    return learnt.outputs[0]


@pytest.fixture(scope="session")
def threshold(run, model):
    return run("oob_threshold_optimizer", model).outputs[0]


@pytest.fixture(scope="session")
def clinic():
    features, state = patients()
    return table(features.assign(state=state), batch_rows=100)
