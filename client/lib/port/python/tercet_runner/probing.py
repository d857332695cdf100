"""Guesses the types of parameters that nothing describes, by calling the code with samples."""

import contextlib
import functools
import gc
import inspect
import itertools
import linecache
import math
import operator
import re
import sys
import typing
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Any, NamedTuple, Optional, Union

from .building import CLASS_KEY, Side, bind
from .examples import Example
from .guard import Guard
from .members import ON_OBJECT, VARIADIC, Member, constructor, members_of, public_names
from .samples import SMALL_INT, Candidate, built_in, for_annotation, is_suggested
from .time_limit import TimeLimit, TooSlow

SECONDS = 0.1  # For one call.
MAX_PRODUCT = 600  # Of the combinations of types that are tried for required parameters.
MAX_TYPES = 4  # Of one parameter.
MAX_SLOW_CALLS = 3  # For one member.
ADDS = re.compile(r"\.(add|append|push|put|insert|__setitem__)$")
_TESTS_TYPE = re.compile(r"\b(isinstance|hasattr|callable|type)\(")

Step = tuple[str, int, int]  # A file, a line and the next line.
_COMPLAINT = -1  # In the place of a next line: it raised an error about a type.
Makers = dict[str, Callable[[], Any]]  # By parameter.
WRONG_TYPE, RAISED, RETURNED = range(3)


class Trial(NamedTuple):
    outcome: int
    later_errors: int  # For a constructor: how many of the object's members then complain of a type.
    steps: frozenset[Step]

    @property
    def rank(self) -> tuple[int, int, int]:
        return self.outcome, -self.later_errors, 0 if self.outcome == RETURNED else len(self.steps)


class Prober:
    def __init__(
        self,
        module: ModuleType,
        guard: Guard,
        may_call: Callable[[Member], bool],
        types_of: Callable[[Member], dict[str, Any]],
        examples_of: Callable[[Member], list[Example]],
    ) -> None:
        """`types_of` gives all that is known of a member's parameters, and may call `probe` for that."""
        self._module = module
        self._guard = guard
        self._may_call = may_call
        self._types_of = types_of
        self._examples_of = examples_of
        self._makers: dict[type, Optional[Callable[[], Any]]] = {}
        self._factories: dict[type, list[tuple[Member, Any, Callable[[], Any]]]] = {}
        self._unfilled: dict[Any, Callable[[], Any]] = {}
        self._slow_calls = 0

    def probe(self, member: Member, known: dict[str, Any], unannotated: list[inspect.Parameter]) -> dict[str, Any]:
        """The types that it finds for `unannotated`. Those that are also `known`, from examples, may gain some."""
        if not self._may_call(member) or (member.takes_object and not self._maker(member.owner)):
            return {}
        # A constructor is given objects only if it must be, since building those may lead back to it.
        found, is_settled = self._probe(member, known, unannotated, with_objects=member.target is not member.owner)
        return (
            found
            if is_settled or member.target is not member.owner
            else self._probe(member, known, unannotated, True)[0]
        )

    def _probe(
        self, member: Member, known: dict[str, Any], unannotated: list[inspect.Parameter], with_objects: bool
    ) -> tuple[dict[str, Any], bool]:
        """The types, and whether they leave nothing to wish for."""
        options = {each.name: self._candidates(member, each.name, with_objects) for each in unannotated}
        required = [each.name for each in unannotated if _is_required(each) and each.name not in known]
        given = self._known_arguments(member, known, required)
        for name in known.keys() - given.keys() if member.target is member.owner else ():
            if typing.get_origin(known[name]) is list and (make := self._sample(known[name])):
                given[name] = make  # Options may only act on its items.
        self._slow_calls = 0
        chosen, given, base = self._choose_required(member, given, {name: options[name] for name in required})
        if base.outcome == WRONG_TYPE:
            # An example's values may suit only its own object.
            stated = {name: kind for name, kind in known.items() if name not in options}
            others = self._probe(member, stated, unannotated, with_objects)[0] if stated != known else {}
            return {name: Union[known.get(name, kind), kind] for name, kind in others.items()}, False
        found = {name: [each.annotation] for name, each in chosen.items()}
        for name, candidates in options.items():
            trials = [(each, self._try_each(member, given, name, each)) for each in candidates]
            # Later errors are evidence against a type only if the call itself tells no types apart.
            is_checked = any(trial.outcome == WRONG_TYPE for _, trial in trials)
            most_errors = math.inf if is_checked else 1.2 * base.later_errors
            fitting = [
                each for each in trials if each[1].outcome >= base.outcome and each[1].later_errors <= most_errors
            ]
            if is_checked and not fitting:  # The samples may be of the right type, and in the wrong format.
                fitting = [(each, trial) for each, trial in trials if trial.outcome == RAISED]
            steps = set(base.steps)
            if name in known:
                # The items of a container should be of one type in all its methods.
                is_item = hasattr(member.owner, "__len__") and any(each[0] == SMALL_INT for each, _ in fitting)
                found[name] = [known[name], *[SMALL_INT] * (is_item and known[name] in (int, float, str, bytes))]
            elif name not in found and fitting:
                first, trial = max(fitting, key=lambda each: each[1].rank[: 1 if is_checked else 3])
                if len(fitting) == len(trials) and not is_suggested(member, name, first.annotation):
                    if name in _starred(member) and not member.owner:
                        continue
                    # It takes anything, so it is either handed on or only tested for its truth.
                    first = _candidate(bool if self._is_flag(member, given, name) else SMALL_INT)
                found[name] = [first.annotation]
                steps |= trial.steps
                if (
                    typing.get_origin(first.annotation) is list and trial.outcome == RETURNED
                ):  # Later options may only act on its items.
                    given, base = {**given, name: first.makers[0]}, trial
            # Much code happens to work on types that it was never meant for, so another needs a test that asks for it.
            for each, trial in fitting if name in found else []:
                is_asked_for = _passes_type_test(trial.steps, steps) or _is_named_in_test(each, name, trial.steps)
                if trial.outcome == RETURNED and len(found[name]) < MAX_TYPES and is_asked_for:
                    found[name] += [each.annotation] * (each.annotation not in found[name])
                    steps |= trial.steps
        return {name: Union[tuple(kinds)] for name, kinds in found.items()}, len(found) == len(options) and base.rank[
            :2
        ] == (RETURNED, 0)

    def factories(self, made: type) -> list[tuple[Member, Any, Callable[[], Any]]]:
        """For a class whose constructor needs nothing: the module's functions that make one from numbers or text.

        With each come the type of its required parameters, and a call of it.
        """
        if made not in self._factories:
            found = self._factories[made] = []
            needs_nothing = not any(map(_is_required, constructor("", made).parameters() or []))
            names = public_names(self._module) if needs_nothing else []
            for member in (each for name in names for each in members_of(self._module, name) if not each.owner):
                required = [each for each in member.parameters() or [] if _is_required(each)]
                if not (
                    required and self._may_call(member) and all(each.annotation is each.empty for each in required)
                ):
                    continue
                for kind, samples in built_in(SMALL_INT)[:2]:
                    makers = {each.name: samples[i % len(samples)] for i, each in enumerate(required)}
                    make = functools.partial(_call_with_new_values, member, makers)
                    results: list[Any] = []
                    self._outcome(lambda: results.append(make()))  # noqa: B023
                    if results and type(results[0]) is made:
                        found.append((member, kind, make))
                        break
        return self._factories[made]

    def forget(self, made: type) -> None:
        """Its objects are made anew, since more is now known of its types."""
        if self._makers.get(made):
            del self._makers[made]

    def changes_new_object(self, member: Member) -> bool:
        """Whether a method fills a new object, as `push` does. Filling a cache does not count."""
        if not (self._may_call(member) and member.access in ("method", "operator") and self._maker(member.owner)):
            return False
        types = self._types_of(member)
        given = self._known_arguments(member, types, [])
        given.update((name, sample) for name in _starred(member) if (sample := self._sample(types.get(name))))
        changes = []

        def call() -> None:
            target = self._unfilled[member.owner]()
            before, size = _state(target), operator.length_hint(target)
            result = _call(self._bound(member, target), member, _values(member, given))
            is_getter = result is not None and (member.access == "operator" or not given)
            changes.append(_state(target) != before and not is_getter and operator.length_hint(target) >= size)

        self._slow_calls = 0
        self._outcome(call)
        return any(changes)

    def _bound(self, member: Member, target: Any) -> Callable[..., Any]:
        return functools.partial(Side(self._module).member(member.access, member.name), target)

    def _candidates(self, member: Member, name: str, with_objects: bool) -> list[Candidate]:
        """The likelier come first."""
        plain = built_in(SMALL_INT if member.owner else int)
        if not member.owner:
            plain.insert(0, plain.pop(1))
        offered = (getattr(self._module, each) for each in public_names(self._module))
        classes = sorted((each for each in offered if isinstance(each, type)), key=lambda each: len(each.__mro__))
        classes = [
            each for each in [member.owner, *classes] if each and (each is not member.target or self.factories(each))
        ]
        makers = {each: self._maker(each) for each in classes if with_objects}
        objects = [Candidate(each, [make]) for each, make in makers.items() if make]
        objects += [Candidate(list[each], [lambda make=make: [make()]]) for each, make in makers.items() if make]  # type: ignore[misc, valid-type]
        is_operand = name == "other" or (member.access == "operator" and not member.name.endswith(_SUBSCRIPTS))
        return sorted(
            plain + objects,
            key=lambda each: (
                not (each.annotation is member.owner and is_operand or is_suggested(member, name, each[0]))
            ),
        )

    def _choose_required(
        self, member: Member, given: Makers, options: dict[str, list[Candidate]], may_share: bool = True
    ) -> tuple[dict[str, Candidate], Makers, Trial]:
        """The best types for these parameters, all the arguments of a call with them, and how that call went."""
        width = max(2, int(MAX_PRODUCT ** (1 / max(len(options), 1))))
        # Parameters mostly have their likeliest types, or share one.
        alike = [[each] * len(options) for each in next(iter(options.values()), []) if may_share]
        mixed = itertools.islice(itertools.product(*(each[:width] for each in options.values())), MAX_PRODUCT)
        best: Optional[tuple[dict[str, Candidate], Makers, Trial]] = None
        for kinds in itertools.chain([next(mixed)], alike, mixed):
            chosen = dict(zip(options, kinds))
            # Each parameter starts at another sample, since a range may need its ends to differ, in either order.
            for shift in range(max((len(each.makers) for each in kinds), default=1)):
                makers = {
                    name: each.makers[(shift + i) % len(each.makers)] for i, (name, each) in enumerate(chosen.items())
                }
                trial = self._try(member, {**given, **makers})
                if not best or trial.rank > best[2].rank:
                    best = chosen, {**given, **makers}, trial
            if best and best[2].rank[:2] == (RETURNED, 0):
                break
        assert best
        chosen, given, trial = best
        for name in options if may_share else []:  # One that any type suits should not follow the others'.
            likeliest = options[name][0]
            if chosen[name] is not likeliest and self._try_each(member, given, name, likeliest).rank >= trial.rank:
                chosen[name], given[name] = likeliest, likeliest.makers[0]
        return best

    def _is_flag(self, member: Member, given: Makers, name: str) -> bool:
        first, second = (self._try(member, {**given, name: make}).steps for make in _candidate(bool).makers)
        return first != second

    def _known_arguments(self, member: Member, known: dict[str, Any], but: list[str]) -> Makers:
        """For the required parameters: an example's values, or else samples of their types."""
        example = next(iter(self._examples_of(member)), {})
        makers: Makers = {}
        for name in (each.name for each in member.parameters() or [] if _is_required(each) and each.name not in but):
            if name in example:
                makers[name] = lambda value=example[name]: self._build(value)  # type: ignore[misc]
            else:
                makers[name] = self._sample(known.get(name), len(makers)) or (lambda: 2)
        return makers

    def _sample(self, annotation: Any, position: int = 0) -> Optional[Callable[[], Any]]:
        if suited := for_annotation(annotation):
            return suited[0].makers[position % len(suited[0].makers)]
        return next(filter(None, map(self._maker, typing.get_args(annotation) or [annotation])), None)

    def _build(self, value: Any) -> Any:
        """A value of an example."""
        if isinstance(value, dict) and CLASS_KEY in value:
            made = constructor("", getattr(self._module, value[CLASS_KEY]))
            return _call(made.target, made, {key: self._build(item) for key, item in value.items()})
        return type(value)(map(self._build, value)) if type(value) in (list, tuple) else value

    def _maker(self, made: Any) -> Optional[Callable[[], Any]]:
        """What builds an object of a class, with as many of its arguments as it takes. None if nothing does."""
        if not isinstance(made, type) or made in self._makers:
            return self._makers.get(made) if isinstance(made, type) else None
        self._makers[made] = None  # While its constructor is probed.
        member = constructor(made.__name__, made)
        if member.parameters() is None or not self._may_call(member) or not members_of(self._module, made.__name__):
            return None
        if factories := self.factories(made):
            self._makers[made] = self._unfilled[made] = factories[0][2]
            return self._makers[made]
        types = self._types_of(member)
        required = [each.name for each in member.parameters() or [] if _is_required(each)]
        example = self._known_arguments(member, types, [])
        options = {name: for_annotation(types.get(name))[:1] for name in required}
        options = {name: each for name, each in options.items() if each and not self._examples_of(member)}
        _, given, trial = self._choose_required(member, example, options, may_share=False)
        for name in types.keys() - given.keys():
            make = self._sample(types[name])
            if make and isinstance(make(), list) and self._try(member, {**given, name: make}).rank >= trial.rank:
                given[name] = make  # An empty container shows little.
        if trial.outcome == RETURNED:
            self._makers[made] = self._unfilled[made] = functools.partial(_call_with_new_values, member, given)
            self._makers[made] = self._filled(made) or self._makers[made]
        return self._makers[made]

    def _filled(self, made: type) -> Optional[Callable[[], Any]]:
        """What builds a container with an item in it, if its constructor gives an empty one."""
        make = self._makers[made]
        adders = [each for each in members_of(self._module, made.__name__) if ADDS.search(each.name)]
        if not (make and hasattr(made, "__len__") and adders and self._may_call(adders[0])):
            return None
        given = self._known_arguments(adders[0], self._types_of(adders[0]), [])

        def make_filled() -> Any:
            target = make()
            if not len(target):
                _call(self._bound(adders[0], target), adders[0], _values(adders[0], given))
            return target

        return make_filled if self._outcome(make_filled) == RETURNED else None

    def _try_each(self, member: Member, given: Makers, name: str, candidate: Candidate) -> Trial:
        trials = [self._try(member, {**given, name: make}) for make in candidate.makers]
        steps = frozenset().union(*(each.steps for each in trials))
        # A falsy sample gets past `if value:`, so one complaint counts for all.
        choose = min if any(each.outcome == WRONG_TYPE for each in trials) else max
        return choose(trials, key=lambda each: each.rank)._replace(steps=steps)

    def _try(self, member: Member, makers: Makers) -> Trial:
        steps: set[Step] = set()
        made: list[Any] = []

        def call() -> None:
            values = _values(member, makers)
            make = member.takes_object and self._maker(member.owner)
            function = self._bound(member, make()) if make else member.target
            sys.settrace(_recorder(steps))
            made.append(_call(function, member, values))

        outcome = self._outcome(call)
        later = self._exercise(member, made[0]) if outcome == RETURNED and made and member.target is member.owner else 0
        return Trial(outcome, later, frozenset(steps))

    def _exercise(self, constructed: Member, target: Any) -> int:
        """A constructor may only store a value of the wrong type. So this counts the members that then complain."""
        members = members_of(self._module, constructed.name.partition(".")[0])
        errors = 0
        for member in [each for each in members if each.access in ON_OBJECT] * 2:
            if self._may_call(member):
                count = sum(map(_is_required, member.parameters() or []))
                errors += self._outcome(functools.partial(self._bound(member, target), *[2] * count)) == WRONG_TYPE
        return errors

    def _outcome(self, call: Callable[[], Any]) -> int:
        if self._slow_calls >= MAX_SLOW_CALLS:
            return WRONG_TYPE
        try:
            with self._guard, TimeLimit(SECONDS):
                try:
                    call()
                finally:
                    sys.settrace(None)
        except TooSlow:
            self._slow_calls += 1
        except (TypeError, AttributeError):
            return WRONG_TYPE
        except BaseException:
            return RETURNED if self._guard.attempt else RAISED
        return RETURNED


_SUBSCRIPTS = ("item__", "contains__", "call__", "format__")


def _is_required(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty and parameter.kind not in VARIADIC


def _passes_type_test(steps: frozenset[Step], earlier: set[Step]) -> bool:
    """Whether they take a new way out of a line that tests a type, or at which a value of another type raised."""
    lines = {step[:2] for step in steps - earlier} & {step[:2] for step in earlier}
    return any((*line, _COMPLAINT) in earlier or _TESTS_TYPE.search(linecache.getline(*line)) for line in lines)


def _is_named_in_test(candidate: Candidate, name: str, steps: frozenset[Step]) -> bool:
    """As timedelta is in `isinstance(other, (Duration, timedelta))`."""
    kind = candidate.annotation
    test = re.compile(rf"isinstance\({name},[^:]*\b{kind.__name__}\b") if type(kind) is type else None
    return bool(test and any(test.search(linecache.getline(*step[:2])) for step in steps))


def _candidate(annotation: Any) -> Candidate:
    return next(each for each in built_in(SMALL_INT) if each.annotation == annotation)


def _starred(member: Member) -> list[str]:
    return [each.name for each in member.parameters() or [] if each.kind == each.VAR_POSITIONAL]


def _values(member: Member, makers: Makers) -> dict[str, Any]:
    """*args gets one value."""
    starred = _starred(member)
    return {name: [make()] if name in starred else make() for name, make in makers.items()}


def _call_with_new_values(member: Member, makers: Makers) -> Any:
    return _call(member.target, member, _values(member, makers))


def _call(function: Callable[..., Any], member: Member, values: dict[str, Any]) -> Any:
    positional, keywords = bind([(each.name, int(each.kind)) for each in member.parameters() or []], values)
    result = function(*positional, **keywords)
    if inspect.isgenerator(result) or (hasattr(type(result), "__next__") and not isinstance(function, type)):
        next(result, None)
    elif inspect.iscoroutine(result):
        with contextlib.closing(result), contextlib.suppress(StopIteration):
            result.send(None)
    return result


def _state(value: Any, depth: int = 6) -> Any:
    """All that an object holds, in a form that can be compared with a later one."""
    if isinstance(value, (int, float, str, bytes, bytearray)):
        return repr(value)
    getattr(value, "__dict__", None)  # Python may make it only now, and it then holds the attributes.
    is_code = isinstance(value, (type, ModuleType)) or inspect.isroutine(value)
    parts = [] if not depth or is_code else gc.get_referents(value)
    return [_state(each, depth - 1) for each in parts[:20]]


def _recorder(steps: set[Step]) -> Callable[..., Any]:
    def on_call(frame: FrameType, event: str, arg: Any) -> Any:
        last = 0

        def on_line(frame: FrameType, event: str, arg: Any) -> Any:
            nonlocal last
            if event == "exception" and arg[0] in (TypeError, AttributeError):
                steps.add((frame.f_code.co_filename, last, _COMPLAINT))
            elif event == "line":
                steps.add((frame.f_code.co_filename, last, last := frame.f_lineno))
            return on_line

        return None if frame.f_code.co_filename.startswith("<") else on_line

    return on_call
