"""Settings that several nodes have. Each node needs its own objects, so these are functions."""

import knime.extension as knext

from nodes.shared.columns import NONE, is_feature, is_group

RAREST = "<rarest>"


def positive_or_rarest(setting: str) -> str | None:
    return None if setting in (RAREST, "") else setting


def features(description: str) -> knext.ColumnFilterParameter:
    return knext.ColumnFilterParameter(
        "Features", description, port_index=0, column_filter=is_feature
    )


def group_column(description: str) -> knext.ColumnParameter:
    return knext.ColumnParameter(
        "Group column",
        description,
        port_index=0,
        column_filter=is_group,
        include_none_column=True,
        default_value=NONE,
    )


def seed() -> knext.IntParameter:
    return knext.IntParameter("Seed", "The same seed and data give the same result.", 0)


def threads() -> knext.IntParameter:
    description = "The most cores to use; 0 uses all. The result does not depend on it."
    return knext.IntParameter(
        "Threads", description, 0, min_value=0, max_value=1024, is_advanced=True
    )
