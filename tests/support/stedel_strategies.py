"""Hypothesis strategies for terms, nodes and worlds, built from the declared kinds."""

import re
import unicodedata
from dataclasses import replace
from functools import cache

from hypothesis import strategies as st

from worldcue.stedel.grammar import grammar
from worldcue.stedel.term_printer import print_term
from worldcue.world.logic import behaviours as be
from worldcue.world.logic import expressions as ex
from worldcue.world.logic.families import NUMERIC, Action, Computable, Detector, Formula, Sensor
from worldcue.world.logic.rules import Declaration, Receiver, Rule
from worldcue.world.logic.screen import ScreenPart, Setting
from worldcue.world.logic.terms import Form, ListStyle, kinds_of, slots
from worldcue.world.model import Definition, Fitting, World
from worldcue.world.nodes import Node, Placement, Presence, Role
from worldcue.world.space import shapes
from worldcue.world.space.bodies import Body
from worldcue.world.space.surface_joints import Joint

KEYWORDS = sorted(word for word in grammar().terminals if re.fullmatch(r"\w+", word))
AWKWARD = [
    'a"b',
    "a\\",
    "\\\\",
    "Door.001",
    "A.b",
    "a b.c",
    "2nd",
    "1e5",
    "#x",
    "{a}",
    "}",
    "πόρτα",
    "ドア",
    "दरवाज़ा",
    "“q”",
    "a-b",
    " ",
]


def _normal(text):
    return unicodedata.normalize("NFC", text)


texts = st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\r\n"), min_size=1, max_size=5
)
names = st.one_of(
    st.sampled_from(KEYWORDS),
    st.sampled_from(KEYWORDS).map(str.title),
    st.sampled_from(AWKWARD),
    texts,
).map(_normal)
numbers = st.integers(-(10**6), 10**6).map(lambda n: n / 1000) | st.sampled_from(
    [0.0, 1.0, 1e-7, 1e12]
)
positive = numbers.map(lambda n: abs(n) or 1.0)
vectors, sizes = st.tuples(numbers, numbers, numbers), st.tuples(positive, positive, positive)
joints = st.builds(
    Joint,
    st.sampled_from([("top",), ("left", "front"), ("bottom", "right", "back")]),
    st.booleans(),
) | st.builds(Joint, st.just(()), st.booleans(), numbers, numbers)

_PLAIN = {
    Form.NUMBER: numbers,
    Form.COUNT: st.integers(1, 10**9),
    Form.VECTOR: vectors,
    Form.SIZE: vectors,
    Form.COLOR: vectors,
    Form.FLAG: st.booleans(),
    Form.JOINT: joints,
}


def _has_terms(kind):
    return any(s.form in (Form.TERM, Form.TERMS) for n, s in slots(kind).items() if n != "formulas")


def is_spelt(kind):
    """The others stand only in the place of a number, or are made once the names are known."""
    return kind not in (Formula, be.Given) and (kind.syntax or not kind.written_as)


def as_read(term):
    """What the parser makes of a term's text, where two terms have one text."""
    if isinstance(term, ex.Named) and (term.quoted or print_term(term)[0] == '"'):
        return ex.Quote(term.target)
    if isinstance(term, be.ChosenSetting):
        return replace(term, **{term.value_field: ""})
    if isinstance(term, ex.Changeable) and not term.shown:
        return replace(term, message=(), **{"full": None} if isinstance(term, ex.Variable) else {})
    return term


@st.composite
def _with_formulas(draw, term, depth):
    places = [
        (name, part)
        for name, slot in slots(term).items()
        for part in range((slot.form in NUMERIC) * (1 if slot.form is Form.NUMBER else 3))
    ]
    if not places or depth < 1 or draw(st.booleans()):
        return term
    value = draw(terms((ex.Expression,), depth - 1))
    formulas = (Formula(*draw(st.sampled_from(places)), value, draw(st.booleans())),)
    return replace(replace(term, formulas=formulas).filled([0.0]), formulas=formulas)


@cache
def terms(families, depth=2):
    kinds = [kind for kind in kinds_of(*families) if kind is not ex.Words and is_spelt(kind)]
    shallow = [kind for kind in kinds if depth > 0 or not _has_terms(kind)] or kinds
    return st.sampled_from(shallow).flatmap(lambda kind: of_kind(kind, depth))


@cache
def of_kind(kind, depth=2):
    given = {n: _field(slot, depth - 1) for n, slot in slots(kind).items() if n != "formulas"}
    plain = st.builds(kind, **given).map(as_read)
    return (
        plain.flatmap(lambda t: _with_formulas(t, depth)) if issubclass(kind, Computable) else plain
    )


def _field(slot, depth):
    if slot.style is ListStyle.MESSAGE:  # two fixed parts never stand side by side
        words = st.builds(ex.Words, names)
        return st.tuples(words, terms(slot.accepts, depth), words) | st.tuples(
            terms(slot.accepts, depth)
        )
    if slot.style is ListStyle.GIVEN:  # as read where the definition is not known
        held = st.one_of(
            numbers.map(be.NumberSetting.holding),
            vectors.map(be.PointSetting.holding),
            names.map(be.TextSetting.holding),
        )
        return st.lists(st.builds(be.Given, names, held), max_size=3).map(tuple)
    if slot.form is Form.TERMS:
        return st.lists(terms(slot.accepts, depth), min_size=slot.fewest, max_size=3).map(tuple)
    if slot.form is Form.TERM:
        values = terms(slot.accepts, depth)
    else:
        values = st.sampled_from(slot.choices) if slot.choices else _PLAIN.get(slot.form, names)
    if slot.optional:
        return values | st.just(None if slot.form in (*_PLAIN, Form.TERM) else "")
    return values


def _declared(family, name):
    return st.builds(Declaration, name, terms(family), st.booleans())


sensors = st.lists(_declared((Sensor,), names), max_size=2).map(tuple)
declarations = st.one_of(
    _declared((Action, ex.Changeable, ex.Condition, ScreenPart), names),
    _declared((be.BehaviourSetting,), names).map(lambda found: replace(found, muted=False)),
    _declared((Detector, be.Behaviour), names | st.just("")),
    _declared((Rule, Receiver, Setting), st.just("")),
)
_solids = st.one_of(
    st.builds(shapes.Box, sizes),
    *(st.builds(shape, positive) for shape in (shapes.Sphere, shapes.Plane)),
    *(
        st.builds(shape, positive, positive)
        for shape in (shapes.Cylinder, shapes.Cone, shapes.Capsule)
    ),
    st.builds(shapes.MeshShape, st.none(), names | st.just(""), st.booleans()),
)
_bodies = st.builds(
    Body,
    mass=st.none() | positive,
    friction=positive,
    bounce=positive,
    linear_damping=st.just(0.0) | positive,
    inertia=st.none() | st.tuples(vectors, vectors, vectors),
    center=vectors,
)
_values = st.dictionaries(names, numbers, max_size=2).map(lambda found: tuple(found.items()))
_looks = st.one_of(
    st.fixed_dictionaries({"shape": _solids}, optional={"color": sizes, "body": _bodies}),
    st.fixed_dictionaries(
        {"shape": st.builds(shapes.Light, st.sampled_from(shapes.LightKind), positive, positive)},
        optional={"color": sizes},
    ),
    st.one_of(
        st.sampled_from([None, shapes.Start(), shapes.Light(), shapes.Camera()]),
        st.builds(shapes.Camera, positive, positive, positive),
        st.builds(shapes.Curve, st.lists(vectors, max_size=2).map(tuple)),
        st.builds(
            shapes.Model, names.filter(lambda name: "." not in name), st.just(False), _values
        ),
        st.builds(shapes.Model, names.map("{}.model.xml".format), st.just(True), _values),
    ).map(lambda shape: {"shape": shape}),
)
placements = st.just(Placement()) | st.builds(
    lambda move, turn, scale, ends, base: Placement(move, *turn, scale, *ends, base),
    vectors,
    st.just(((0.0, 0.0, 1.0), 0.0)) | st.tuples(sizes, positive),
    vectors,
    st.just((None, None)) | st.tuples(joints, joints),
    st.none() | st.tuples(*[numbers] * 12),
)


def _nodes(children):
    return st.builds(
        lambda look, **rest: Node(**look, **rest),
        _looks,
        name=st.just("") | names,
        placement=placements,
        role=st.sampled_from(Role),
        presence=st.sampled_from(Presence),
        sensors=sensors,
        children=children,
    )


nodes = _nodes(st.lists(_nodes(st.just(())), max_size=2).map(tuple))
_simple = nodes | declarations | st.builds(Fitting, names, sensors)
_definitions = st.builds(
    Definition, names, st.lists(_simple, max_size=2).map(tuple), for_self=st.booleans()
)


@st.composite
def _worlds(draw):
    statements = draw(st.lists(_simple | _definitions, min_size=1, max_size=3))
    return World(tuple(statements), draw(st.sampled_from("yz")))


worlds = _worlds()
