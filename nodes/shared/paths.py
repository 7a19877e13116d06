"""The file setting of the model writer and reader."""

from pathlib import Path

import knime.extension as knext


def path_setting() -> knext.LocalPathParameter:
    return knext.LocalPathParameter(
        "File",
        "A local path, by convention ending in `.forest`. A relative one starts in the workflow's "
        "data area. To set it from a flow variable, use a String variable.",
        # The usual check wants the file to exist, and would stop a shared workflow from loading.
        validator=lambda path: None,
    )


def check_path(setting: str | None) -> None:
    if not setting:
        raise knext.InvalidParametersError("Choose the model file.")
    if "://" in setting:
        raise knext.InvalidParametersError(f"'{setting}' is a URL. Give a local path.")


def resolved(setting: str, context: knext.ExecutionContext) -> Path:
    path = Path(setting).expanduser()
    return path if path.is_absolute() else Path(context.get_workflow_data_area_dir()) / path
