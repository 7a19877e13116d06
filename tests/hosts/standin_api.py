"""As much of `knime.extension` as our nodes use, written from its documented behaviour."""

import copy
import enum
from types import SimpleNamespace

import pyarrow as pa

NODES = {}
NodeType = enum.Enum("NodeType", "SOURCE SINK LEARNER PREDICTOR MANIPULATOR VISUALIZER OTHER")
Effect = enum.Enum("Effect", "SHOW HIDE DISABLE")
ConfigurationContext = ExecutionContext = DialogCreationContext = SimpleNamespace
TABLE = SimpleNamespace(id="PortType.TABLE")


class InvalidParametersError(Exception):
    pass


def ktype_named(name):
    plain = name in ("String", "Boolean", "Int", "Long", "Double")
    return SimpleNamespace(name=name, **{} if plain else {"logical_type": name})


string, bool_, int32, int64, double = (
    lambda name=name: ktype_named(name) for name in ("String", "Boolean", "Int", "Long", "Double")
)


class Column(SimpleNamespace):
    pass


class Schema(list):
    def __init__(self, ktypes, names):
        super().__init__(Column(ktype=k, name=n) for k, n in zip(ktypes, names, strict=True))
        self.column_names = list(names)

    def append(self, other):
        return Schema([each.ktype for each in self + other], self.column_names + other.column_names)


class Table:
    def __init__(self, schema, path):
        self.schema, self._file = schema, pa.ipc.open_file(path)
        self.num_rows = self.to_pyarrow().num_rows

    def to_pyarrow(self):
        return self._file.read_all()

    def batches(self):
        for index in range(self._file.num_record_batches):
            yield SimpleNamespace(to_pyarrow=lambda index=index: self._file.get_batch(index))


class BatchOutputTable(list):
    @classmethod
    def create(cls):
        return cls()

    def append(self, batch):
        if self and (self[-1].num_rows != self[0].num_rows or batch.num_rows > self[0].num_rows):
            raise ValueError("Only the last batch may be shorter than the others.")
        super().append(batch)


class PortObjectSpec:
    pass


class PortObject:
    def __init__(self, spec):
        self.spec = spec


def port_type(name, object_class, spec_class, id):
    return SimpleNamespace(id=id, object_class=object_class, spec_class=spec_class)


def view_html(text):
    return text


def category(**details):
    pass


def OneOf(subject, values):
    return subject, values


class Setting:
    """Reads and writes the plain values that an instance keeps in `values`."""

    def __set_name__(self, owner, name):
        self.name = name

    def __get__(self, instance, owner):
        return self if instance is None else self.read(instance.values[self.name])

    def __set__(self, instance, value):
        instance.values[self.name] = value or ""

    def read(self, value):
        return value

    def rule(self, condition, effect):
        return self


def settings_of(owner):
    return {name: each for name, each in vars(owner).items() if isinstance(each, Setting)}


def defaults_of(owner):
    return {name: copy.deepcopy(each.default) for name, each in settings_of(owner).items()}


def validate(owner, values):
    for name, setting in settings_of(owner).items():
        if not setting.accepts(values[name]):
            raise ValueError(f"{values[name]!r} is no value for {name}.")


class Parameter(Setting):
    def __init__(self, label, description, default_value="", enum=None, **options):
        self.label, self.description, self.default = label, description, default_value
        self.enum, self.options = enum, options

    def accepts(self, value):
        if self.enum:
            return value in self.enum.__members__
        low, high = self.options.get("min_value"), self.options.get("max_value")
        kinds = (float, int) if type(self.default) is float else (type(self.default),)
        return (
            type(value) in kinds
            and (low is None or low <= value)
            and (high is None or value <= high)
        )


IntParameter = DoubleParameter = BoolParameter = StringParameter = EnumParameter = Parameter
LocalPathParameter = Parameter


class EnumParameterOptions(enum.Enum):
    pass


class ColumnParameter(Parameter):
    def read(self, value):
        return value or None


class ColumnFilterConfig(SimpleNamespace):
    def apply(self, schema):
        """By name only: the other modes are KNIME's to test."""
        unknown = self.manual["includeUnknownColumns"]
        return [
            column
            for column in filter(self.accepts, schema)
            if column.name in self.manual["manuallySelected"]
            or (unknown and column.name not in self.manual["manuallyDeselected"])
        ]


class ColumnFilterParameter(Parameter):
    def __init__(self, label, description, **options):
        default = {
            "mode": "MANUAL",
            "patternFilter": {"pattern": "", "isCaseSensitive": True, "isInverted": False},
            "typeFilter": {"selectedTypes": [], "typeDisplays": []},
            "manualFilter": {
                "manuallySelected": [],
                "manuallyDeselected": [],
                "includeUnknownColumns": True,
            },
        }
        super().__init__(label, description, default, **options)

    def read(self, value):
        return ColumnFilterConfig(
            manual=value["manualFilter"], accepts=self.options["column_filter"]
        )


def parameter_group(label):
    def declare(group):
        class Group(Setting):
            members, default = group, defaults_of(group)

            def read(self, value):
                instance = group()
                instance.values = value
                return instance

            def accepts(self, value):
                validate(group, value)
                return True

        return Group

    return declare


def _declarer(kind, fixed_type=None):
    def declare(name, description, port=fixed_type):
        def add(node):
            entry = SimpleNamespace(name=name, description=description, type=port)
            setattr(node, kind, [entry, *getattr(node, kind, [])])
            return node

        return add

    return declare


input_port, input_table = _declarer("inputs"), _declarer("inputs", TABLE)
output_port, output_table = _declarer("outputs"), _declarer("outputs", TABLE)
output_view = _declarer("views")


def node(name, node_type, icon_path, category, id):
    def register(cls):
        cls.title, cls.icon_path, NODES[id] = name, icon_path, cls
        for kind in ("inputs", "outputs", "views"):
            setattr(cls, kind, getattr(cls, kind, []))
        return cls

    return register
