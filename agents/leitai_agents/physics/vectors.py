"""Vectors, rotations and 3 by 3 matrices in lanes."""

from leitai_combat.jit.formulas import formula
from leitai_combat.jit.functions import atan2, cos_sin
from leitai_combat.jit.lanes import Composite, Lanes, Number, sqrt, where


@formula
class Planar(Composite):
    """A vector along the floor."""

    x: Lanes
    y: Lanes


@formula
class Vector(Composite):
    x: Lanes
    y: Lanes
    z: Lanes


@formula
class Quaternion(Composite):
    w: Lanes
    axis: Vector


@formula
class Pose(Composite):
    position: Vector
    orientation: Quaternion


@formula
class Matrix(Composite):
    """By its rows."""

    x: Vector
    y: Vector
    z: Vector


@formula
class Symmetric(Composite):
    xx: Lanes
    xy: Lanes
    xz: Lanes
    yy: Lanes
    yz: Lanes
    zz: Lanes


@formula
def dot(a: Vector | Planar, b: Vector | Planar) -> Lanes:
    return sum(map(Lanes.__mul__, a.leaves(), b.leaves()), Lanes(0.0))


@formula
def norm(a: Vector | Planar) -> Lanes:
    return sqrt(dot(a, a))


@formula
def cross(a: Vector, b: Vector) -> Vector:
    return Vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@formula
def flatten(a: Vector) -> Planar:
    return Planar(a.x, a.y)


@formula
def direction(angle: Number) -> Planar:
    return Planar(*cos_sin(angle))


@formula
def turn(a: Planar, heading: Planar) -> Planar:
    """From the axes of someone who faces the unit vector `heading`, to the world's."""
    return Planar(heading.x * a.x - heading.y * a.y, heading.y * a.x + heading.x * a.y)


@formula
def turn_back(a: Planar, heading: Planar) -> Planar:
    return turn(a, Planar(heading.x, -heading.y))


@formula
def seen_from(heading: Planar, a: Vector) -> Vector:
    """`turn_back`, for a vector that has a height."""
    along = turn_back(flatten(a), heading)
    return Vector(along.x, along.y, a.z)


@formula
def rotate(rotation: Quaternion, a: Vector) -> Vector:
    twice = cross(rotation.axis, a + a)
    return a + twice * rotation.w + cross(rotation.axis, twice)


@formula
def rotate_back(rotation: Quaternion, a: Vector) -> Vector:
    return rotate(Quaternion(rotation.w, -rotation.axis), a)


@formula
def compose(outer: Quaternion, inner: Quaternion) -> Quaternion:
    axis = inner.axis * outer.w + outer.axis * inner.w + cross(outer.axis, inner.axis)
    return Quaternion(outer.w * inner.w - dot(outer.axis, inner.axis), axis)


@formula
def about(axis: Vector, angle: Lanes) -> Quaternion:
    cos, sin = cos_sin(0.5 * angle)
    return Quaternion(cos, axis * sin)


@formula
def turn_between(start: Quaternion, end: Quaternion) -> Vector:
    """In the axes that both are given in, and to first order."""
    turn = compose(end, Quaternion(start.w, -start.axis))
    return turn.axis * where(turn.w < 0, -2.0, 2.0)


@formula
def yawed(angle: Lanes) -> Quaternion:
    return about(Vector(0.0, 0.0, 1.0), angle)


@formula
def normalised(rotation: Quaternion) -> Quaternion:
    return rotation * (1 / sqrt(rotation.w * rotation.w + dot(rotation.axis, rotation.axis)))


@formula
def matrix_of(rotation: Quaternion) -> Matrix:
    w, (x, y, z) = rotation.w, rotation.axis.leaves()
    x2, y2, z2 = x + x, y + y, z + z
    return Matrix(
        Vector(1 - y * y2 - z * z2, x * y2 - w * z2, x * z2 + w * y2),
        Vector(x * y2 + w * z2, 1 - x * x2 - z * z2, y * z2 - w * x2),
        Vector(x * z2 - w * y2, y * z2 + w * x2, 1 - x * x2 - y * y2),
    )


@formula
def yaw_of(rotation: Quaternion) -> Lanes:
    """The direction of its x axis along the floor."""
    matrix = matrix_of(rotation)
    return atan2(matrix.y.x, matrix.x.x)


def full(matrix: Matrix | Symmetric) -> Matrix:
    if isinstance(matrix, Matrix):
        return matrix
    xx, xy, xz, yy, yz, zz = matrix.leaves()
    return Matrix(Vector(xx, xy, xz), Vector(xy, yy, yz), Vector(xz, yz, zz))


def upper(matrix: Matrix) -> Symmetric:
    """Of a matrix that is known to be symmetric. The rest of it is never computed."""
    return Symmetric(matrix.x.x, matrix.x.y, matrix.x.z, matrix.y.y, matrix.y.z, matrix.z.z)


def transpose(matrix: Matrix) -> Matrix:
    columns = zip(matrix.x.leaves(), matrix.y.leaves(), matrix.z.leaves(), strict=True)
    return Matrix(*(Vector(*column) for column in columns))


@formula
def apply(matrix: Matrix | Symmetric, a: Vector) -> Vector:
    rows = full(matrix)
    return Vector(dot(rows.x, a), dot(rows.y, a), dot(rows.z, a))


def product(left: Matrix | Symmetric, right: Matrix | Symmetric) -> Matrix:
    rows, columns = full(left), transpose(full(right))
    return Matrix(apply(columns, rows.x), apply(columns, rows.y), apply(columns, rows.z))


def outer(a: Vector, b: Vector) -> Matrix:
    return Matrix(b * a.x, b * a.y, b * a.z)


def skew(a: Vector) -> Matrix:
    """The matrix of `cross(a, ...)`."""
    return Matrix(Vector(0.0, -a.z, a.y), Vector(a.z, 0.0, -a.x), Vector(-a.y, a.x, 0.0))


def inverse(m: Symmetric) -> Symmetric:
    rows = full(m)
    adjugate = Matrix(cross(rows.y, rows.z), cross(rows.z, rows.x), cross(rows.x, rows.y))
    return upper(adjugate) * (1 / dot(rows.x, adjugate.x))
