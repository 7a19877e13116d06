"""KNIME's nodes for files, under the keys that its saved workflows have."""

from dataclasses import dataclass

from tools.workflows.graph import Bundle, Node
from tools.workflows.stock_nodes import BASE, KNIME_AG, settings_model, settings_models
from tools.workflows.xml_config import Char, Config, Long

PATH_SUFFIX = "_location"
_UTILITIES = Bundle(
    "KNIME Filehandling Nodes", "org.knime.filehandling.utility.nodes", KNIME_AG, None
)
_DATA_AREA, _URL_TIMEOUT_MS = "knime.workflow.data", 10_000


@dataclass(frozen=True)
class DataFile:
    """A file in the workflow's data area, unless the path variable names another."""

    name: str
    variable: str | None = None


def csv_reader(file: DataFile) -> Node:
    """No columns are stored with it, so it accepts a file with other columns."""
    only_this_file = {
        "filter_mode": "FILE",
        "include_subfolders": False,
        "filter_options": {
            "filter_files_extension": False,
            "files_extension_expression": "",
            "files_extension_case_sensitive": False,
            **_no_name_filter("files"),
            **_no_name_filter("folders"),
            "include_special_files": True,
            "follow_links": True,
        },
    }
    chooser = _chooser(file) | settings_model("filter_mode", only_this_file, "FilterMode")
    model = {
        "settings": {
            **settings_model("file_selection", chooser, "ReaderFileChooser"),
            "has_column_header": True,
            "has_row_id": False,
            "support_short_data_rows": False,
            "skip_empty_data_rows": False,
            "prepend_file_idx_to_row_id": False,
            "comment_char": "",  # the usual # is the triple bond of SMILES
            "column_delimiter": ",",
            "quote_char": '"',
            "quote_escape_char": '"',
            "use_line_break_row_delimiter": True,
            "row_delimiter": "\n",
            "autodetect_buffer_size": 2**20,
        },
        "advanced_settings": {
            "spec_merge_mode_Internals": "UNION",
            "fail_on_differing_specs": True,
            "append_path_column_Internals": False,
            "path_column_name_Internals": "File Path",
            "limit_data_rows_scanned": False,  # a late decimal must not fail a batch run
            "max_data_rows_scanned": Long(10_000),
            "save_table_spec_config_Internals": False,
            "limit_memory_per_column": True,
            "maximum_number_of_columns": 8192,
            "quote_option": "REMOVE_QUOTES_AND_TRIM",
            "replace_empty_quotes_with_missing": True,
            "thousands_separator": "\0",
            "decimal_separator": ".",
        },
        "limit_rows": {
            "skip_lines": False,
            "number_of_lines_to_skip": Long(1),
            "skip_data_rows": False,
            "number_of_rows_to_skip": Long(1),
            "limit_data_rows": False,
            "max_rows": Long(50),
        },
        "encoding": {"charset": "UTF-8"},
    }
    factory = "org.knime.base.node.io.filehandling.csv.reader.CSVTableReaderNodeFactory"
    return Node("CSV Reader", factory, BASE, 1, model, bindings=_bound(file, "file_selection"))


def csv_writer(file: DataFile) -> Node:
    chooser = {
        **_chooser(file),
        "filter_mode_Internals": {"SettingsModelID": "SMID_FilterMode", "EnabledStatus": True},
        "create_missing_folders": False,
        "if_path_exists": "overwrite",
    }
    model = {
        "settings": {
            **settings_model("file_chooser_settings", chooser, "WriterFileChooser"),
            "column_delimiter": ",",
            "row_delimiter": None,
            "quote_char": Char('"'),
            "quote_escape_char": Char('"'),
            "write_column_header": True,
            "skip_column_header_on_append": False,
            "write_row_header": False,
        },
        "advanced_settings": {
            "missing_value_pattern": "",
            "compress_with_gzip": False,
            "quote_mode": "STRINGS_ONLY",
            "separator_replacement": "",
            "decimal_separator": Char("."),
            "use_scientific_format": False,
            "keep_trailing_zero_in_decimals": False,
        },
        "comment_header_settings": {
            "comment_line_marker": "#",
            "comment_indentation": "\t",
            **{
                f"add_{what}_to_comment": False
                for what in ("time", "user", "table_name", "custom_text")
            },
            "custom_comment_text": "",
        },
        "encoding": {"character_set": "UTF-8"},
    }
    factory = "org.knime.base.node.io.filehandling.csv.writer.CSVWriter2NodeFactory"
    bindings = _bound(file, "file_chooser_settings")
    return Node("CSV Writer", factory, BASE, 0, model, bindings=bindings)


def urls_to_paths(*variables: str) -> Node:
    """File choosers need path variables, and the command line can only set strings.

    One file system has to serve every value, and only that of URLs reaches both the data area
    and files outside the workflow.
    """
    model = {
        "variable_filter": {
            "filter-type": "STANDARD",
            "included_names": list(variables),
            "excluded_names": [],
            "enforce_option": "EnforceInclusion",
            "name_pattern": {
                "pattern": "",
                "type": "Wildcard",
                "caseSensitive": True,
                "excludeMatching": False,
            },
        },
        **settings_model(
            "file_system",
            _file_system("CUSTOM_URL", str(_URL_TIMEOUT_MS), "location_spec"),
            "file_system",
        ),
        **settings_models(
            suffix=PATH_SUFFIX, on_fv_conflict_make_unique=False, fail_on_missing_file_folder=False
        ),
    }
    factory = f"{_UTILITIES.id}.stringtopath.variable.StringToPathVariableNodeFactory"
    return Node("String to Path (Variable)", factory, _UTILITIES, 1, model)


def _file_system(kind: str, specifier: str, key: str, **more: str) -> Config:
    return {
        "file_system_chooser__Internals": {
            "has_fs_port": False,
            "overwritten_by_variable": False,
            "convenience_fs_category": kind,
            "relative_to": _DATA_AREA,
            "mountpoint": "LOCAL",
            "spaceId": "",
            "spaceName": "",
            "custom_url_timeout": _URL_TIMEOUT_MS,
            "connected_fs": True,
        },
        key: {
            "location_present": True,
            "file_system_type": kind,
            "file_system_specifier": specifier,
            **more,
        },
    }


def _chooser(file: DataFile) -> Config:
    return _file_system("RELATIVE", _DATA_AREA, "path", path=file.name)


def _bound(file: DataFile, chooser: str) -> dict[str, str]:
    return {f"settings/{chooser}/path": file.variable} if file.variable else {}


def _no_name_filter(kind: str) -> Config:
    return {
        f"filter_{kind}_name": False,
        f"{kind}_name_expression": "*",
        f"{kind}_name_case_sensitive": False,
        f"{kind}_name_filter_type": "WILDCARD",
        f"include_hidden_{kind}": False,
    }
