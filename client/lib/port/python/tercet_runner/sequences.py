"""Makes a sequence of calls, on one object and on the objects of its class that those calls return."""

from typing import Any

from .building import OBJECT_KEY, EarlierObject, Side, Step


class Sequence:
    def __init__(self, side: Side, name: str, first: Any, keeps_results: bool) -> None:
        self.objects = [first]
        self._side = side
        self._name = name
        self._keeps_results = keeps_results

    def call(self, step: Step) -> Any:
        filled = Step(step.builder, with_objects(step.values, self.objects))
        result = self._side.call(self._name, filled, target_of(step, self.objects))
        if self._keeps_results and type(result) is type(self.objects[0]):
            self.objects.append(result)
        return result


def target_of(step: Step, objects: list[Any]) -> Any:
    return with_objects(EarlierObject(step.values.get(OBJECT_KEY, 0)), objects)


def with_objects(value: Any, objects: list[Any]) -> Any:
    """Puts the sequence's objects in the place of their numbers, which wrap around."""
    if isinstance(value, EarlierObject):
        return objects[value.number % len(objects)]
    if type(value) is dict:
        return {with_objects(key, objects): with_objects(item, objects) for key, item in value.items()}
    if type(value) in (list, tuple, set, frozenset):
        return type(value)(with_objects(item, objects) for item in value)
    return value
