"""KNIME's and RDKit's nodes for tables and molecules, under the keys of their saved workflows."""

from typing import Any

from forest_core.data.recipe import Recipe
from tools.workflows.graph import Bundle, Node
from tools.workflows.xml_config import Config

KNIME_AG = "KNIME AG, Zurich, Switzerland"
BASE = Bundle(
    "KNIME Base Nodes", "org.knime.base", KNIME_AG, "org.knime.features.base.feature.group"
)
_CHEMISTRY = Bundle(
    "KNIME Base Chemistry Types & Nodes",
    "org.knime.chem.base",
    KNIME_AG,
    "org.knime.features.chem.types.feature.group",
)
_RDKIT = Bundle(
    "RDKit Nodes", "org.rdkit.knime.nodes", "NIBR", "org.rdkit.knime.feature.feature.group"
)


def settings_model(key: str, value: Any, kind: str) -> Config:
    """A setting with the record that Java's SettingsModel classes keep beside it."""
    return {
        f"{key}_Internals": {"SettingsModelID": f"SMID_{kind}", "EnabledStatus": True},
        key: value,
    }


def settings_models(**values: str | int | None) -> Config:
    config: Config = {}
    for key, value in values.items():
        kind = {bool: "boolean", int: "integer"}.get(type(value), "string")
        config |= settings_model(key, value, kind)
    return config


def partitioning(class_column: str, fraction: float) -> Node:
    model = {
        "method": "Relative",
        "samplingMethod": "Stratified",
        "fraction": fraction,
        "count": 100,
        "random_seed": "1",
        "class_column": class_column,
    }
    factory = "org.knime.base.node.preproc.partition.PartitionNodeFactory"
    return Node("Partitioning", factory, BASE, 2, model)


def smiles_cast(column: str) -> Node:
    factory = "org.knime.chem.base.node.converter.parser.MolParserNodeFactory"
    model = {"column_name": column, "target_type": "Smiles"}
    return Node("Molecule Type Cast", factory, _CHEMISTRY, 1, model)


def rdkit_molecule(column: str, new_column: str) -> Node:
    model = settings_models(
        input_column=column,
        treat_as_query=False,
        new_column_name=new_column,
        remove_source_columns=False,
        bad_rows_to_port1="SPLIT_ROWS",
        generateErrorInfo=False,
        errorInfoColumnName="",
        generateCoordinates=False,
        forceGenerateCoordinates=False,
        skip_sanitization=False,
        do_aromaticity=True,
        do_stereochem=True,
        keepHs=False,
        strict_parsing=True,
    )
    factory = f"{_RDKIT.id}.molecule2rdkit.Molecule2RDKitConverterNodeFactory"
    return Node("RDKit From Molecule", factory, _RDKIT, 2, model)


def morgan_fingerprint(column: str, recipe: Recipe) -> Node:
    model = settings_models(
        smiles_column=column,
        new_column_name=recipe.column,
        remove_source_columns=True,  # so that no RDKit cell has to pass through Python
        fp_type="morgan",
        num_bits=recipe.bits,
        radius=recipe.radius,
        use_chirality=False,
        torsion_path_length=4,
        min_path=1,
        max_path=7,
        atompairs_min_path=1,
        atompairs_max_path=30,
        layer_flags=0xFFFF,
        is_rooted=False,
        atom_list_column=None,
        include_atoms=True,
    )
    factory = f"{_RDKIT.id}.rdkfingerprint.RDKitFingerprintNodeFactory"
    return Node("RDKit Fingerprint", factory, _RDKIT, 1, model)
