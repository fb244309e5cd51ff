"""What Python does behind its operators, loops, attributes and calls of classes."""

import functools
from typing import Any

import _run  # type: ignore[import-not-found]


def instantiate(cls_: Any, /, *arguments: Any, **named: Any) -> Any:
    made = cls_.__new__(cls_, *arguments, **named)
    if isinstance(made, cls_) and getattr(type(made), "__init__", None) is not None:
        made.__init__(*arguments, **named)
    return made


def call_attribute(owner_: Any, name_: Any, /, *arguments: Any, **named: Any) -> Any:
    return getattr(owner_, name_)(*arguments, **named)


def call_value(variable_: Any, /, *arguments: Any, **named: Any) -> Any:
    return _run.value(variable_)(*arguments, **named)


def class_attribute(instance: Any, owner: Any, variable: Any) -> Any:
    value = _run.value(variable)
    if _run.is_function(value):
        return value if instance is None else functools.partial(value, instance)
    if not _run.is_instance(value):
        return value
    if hasattr(type(value), "__set_name__"):
        return _run.unmodelled()
    get = getattr(type(value), "__get__", None)
    return value if get is None else get(value, instance, owner)


def kept(instance: Any, name: Any, compute: Any) -> Any:
    value = compute(instance)
    setattr(instance, name, value)
    return value


def class_method(owner: Any, variable: Any) -> Any:
    return functools.partial(_run.value(variable), owner)


def attribute_or(owner: Any, name: Any, default: Any) -> Any:
    try:
        return _run.attribute(owner, name)
    except AttributeError:
        return default


def has_attribute(owner: Any, name: Any) -> Any:
    try:
        _run.attribute(owner, name)
    except AttributeError:
        return False
    return True


def operate(left: Any, right: Any, name: Any, reflected: Any) -> Any:
    attempts = [(left, name, right), (right, reflected, left)]
    if type(left) is not type(right) and isinstance(right, type(left)):
        attempts = attempts[::-1] if name[2:-2] in "eq ne lt le gt ge" else _run.unmodelled()
    for first, method, second in attempts:
        result = _attempt(first, method, second)
        if result is not NotImplemented:
            return result
    if name in ("__eq__", "__ne__"):
        return (left is right) == (name == "__eq__")
    return _run.unmodelled()


def _attempt(first: Any, name: Any, second: Any) -> Any:
    method = getattr(type(first), name, None)
    if method is not None:
        return method(first, second)
    result = _attempt(first, "__eq__", second) if name == "__ne__" else NotImplemented
    return result if result is NotImplemented else not result


def compare_fields(left: Any, right: Any) -> Any:
    if type(left) is not type(right):
        return NotImplemented
    return are_equal(_run.fields(left), _run.fields(right))


def are_equal(left: Any, right: Any) -> Any:
    if len(left) != len(right):
        return False
    return all(_is_like(left[at], right[at]) for at in range(len(left)))


def differ(left: Any, right: Any) -> Any:
    return not are_equal(left, right)


def _is_like(left: Any, right: Any) -> Any:
    return _run.is_instance(left) and left is right or left == right


def contains(items: Any, wanted: Any) -> Any:
    return any(_is_like(item, wanted) for item in items)


def items_of(whole: Any) -> Any:
    yield from [item for item in whole]


def items_by_index(whole: Any) -> Any:
    at = 0
    while True:
        try:
            item = whole[at]
        except IndexError:
            return
        yield item
        at += 1


def advance(iterator: Any) -> Any:
    try:
        return [iterator.__next__() if _run.is_instance(iterator) else _run.unmodelled()]
    except StopIteration:
        return []


def sort(items: Any, key: Any = None, reverse: Any = False) -> Any:
    ordered = sorted(items, key=key, reverse=reverse)
    items.clear()
    items.extend(ordered)


def update(entries: Any, items_: Any = (), /, **more: Any) -> Any:
    entries.update(dict(items_, **more))


def from_keys(keys: Any, value: Any = None) -> Any:
    return {key: value for key in keys}


def percent(template: Any, values: Any) -> Any:
    """With the text of each object, if every mark asks for a text."""
    marks = template.replace("%%", "").split("%")[1:]
    values = values if type(values) is tuple else (values,)
    if len(marks) != len(values) or not all(mark[:1] in ("s", "r", "d") for mark in marks):
        return _run.unmodelled()
    shown = []
    for mark, value in zip(marks, values):
        shown.append(repr(value) if mark[0] == "r" else str(value) if mark[0] == "s" else value)
    return _run.percent(template.replace("%r", "%s"), tuple(shown))


def has_items(whole: Any) -> Any:
    return len(whole) > 0


def holds(whole: Any, item: Any) -> Any:
    return bool(whole.__contains__(item))


def set_slice(items: Any, start: Any, stop: Any, new: Any) -> Any:
    if type(items) is not list:
        _run.unmodelled()
    first = len(items) - len(items[start:])
    changed = items[:first] + list(new) + items[first + len(items[start:stop]) :]
    items.clear()
    items.extend(changed)


def make_table(old: Any, new: Any = None, dropped: Any = "") -> Any:
    if new is None:
        return {ord(key) if type(key) is str else key + 0: old[key] for key in old.keys()}
    if len(old + "") != len(new + ""):
        raise ValueError
    table = {ord(a): ord(b) for a, b in zip(old, new)}
    return {**table, **{ord(it): None for it in dropped + ""}}
