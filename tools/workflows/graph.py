"""A workflow as nodes on a grid, with their connections, variables and files."""

from dataclasses import dataclass, field

from tools.workflows.xml_config import Config

VARIABLE_PORT = 0  # declared ports start at 1


@dataclass(frozen=True)
class Bundle:
    """The plug-in that a node comes from, and the feature that KNIME offers to install."""

    name: str
    id: str
    vendor: str
    feature: str | None


@dataclass(frozen=True)
class Node:
    name: str
    factory: str
    bundle: Bundle
    n_outputs: int
    model: Config
    factory_settings: Config = field(default_factory=dict)
    bindings: dict[str, str] = field(default_factory=dict)  # "path/in/model": flow variable


@dataclass(frozen=True)
class Output:
    node_id: int
    port: int


@dataclass(frozen=True)
class Placed:
    node: Node
    label: str
    column: int
    row: int
    inputs: dict[int, Output]


@dataclass
class Workflow:
    name: str
    about: str
    files: dict[str, bytes]
    variables: dict[str, str] = field(default_factory=dict)
    nodes: dict[int, Placed] = field(default_factory=dict)

    def add(
        self,
        node: Node,
        label: str,
        at: tuple[int, int],
        *inputs: Output,
        variables_from: Output | None = None,
    ) -> list[Output]:
        """Place a node at (column, row), wire its inputs in order, and return its outputs."""
        wired = {VARIABLE_PORT: variables_from} if variables_from else {}
        node_id = len(self.nodes) + 1
        self.nodes[node_id] = Placed(node, label, *at, wired | dict(enumerate(inputs, 1)))
        return [Output(node_id, port) for port in range(1, node.n_outputs + 1)]
