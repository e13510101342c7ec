"""Setting and deleting attributes, as Python's own rules have it."""

from kronos_council.evidence.reading import outside
from kronos_council.evidence.reading.attributes import class_member, type_of, use_hook
from kronos_council.evidence.reading.containers import reshape, store
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.values import (
    LOST,
    OUTSIDE,
    UNSET,
    Class,
    Function,
    Instance,
    Module,
    Table,
    Unknown,
    Value,
    by_caller,
    options,
    scalar,
)

# A function refuses some values for these, such as code with other free variables.
_CHECKED = ("__code__", "__defaults__", "__kwdefaults__", "__globals__", "__closure__")


def assign(run: Run, holder: Value, name: Value, value: Value) -> None:
    """Set an attribute, or delete it if the value is unset."""
    how = ("__delattr__", name) if value is UNSET else ("__setattr__", name, value)
    run.each(
        holder,
        lambda one: use_hook(run, one, *how, otherwise=lambda: assign_own(run, one, name, value)),
    )


def assign_own(run: Run, holder: Value, name: Value, value: Value) -> None:
    def put() -> None:
        if isinstance(holder, Table):
            store(run, holder, name, value)
            if type(holder) is Function and name in _CHECKED:
                run.risks |= OUTSIDE
            if name in ("__bases__", "__dict__"):
                reshape(run, holder, Unknown(LOST))
        elif type(holder) is Unknown:
            for held in run.unknown(holder).holds:
                if isinstance(held, Module | Class | Instance):
                    store(
                        run,
                        held,
                        scalar(holder, text=name) if isinstance(name, str) else name,
                        value,
                    )

    is_known = isinstance(name, str) and isinstance(holder, Instance | Class | Module)
    if not is_known:
        outside.may_set(run, holder, name, value)
    if type(holder) is Unknown and not by_caller(holder) and type(value) is Function:
        outside.may_call(run, value, scalar())
    member = class_member(run, type_of(run, holder), str(name)) if is_known else UNSET
    how = ("__delete__", holder) if value is UNSET else ("__set__", holder, value)
    if any(type(option) is Instance for option in options(member)):
        run.each(member, lambda one: use_hook(run, one, *how, otherwise=put))
    else:
        put()
