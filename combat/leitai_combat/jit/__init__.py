"""Compiling Python to machine code. Only this package touches Numba's internals."""
