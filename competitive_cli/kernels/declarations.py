"""Short names for the C types of the kernels."""

import cython

Index = cython.typedef(cython.Py_ssize_t)
Real = cython.fused_type(cython.float, cython.double)

Doubles = cython.typedef(cython.const[cython.double][::1])
Doubles2 = cython.typedef(cython.const[cython.double][:, ::1])
Doubles3 = cython.typedef(cython.const[cython.double][:, :, ::1])
Ints = cython.typedef(cython.const[cython.int][::1])
Longs = cython.typedef(cython.const[cython.longlong][::1])
