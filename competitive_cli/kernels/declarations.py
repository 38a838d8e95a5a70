"""Short names for the C types of the kernels."""

import cython

Index = cython.typedef(cython.Py_ssize_t)
Real = cython.fused_type(cython.float, cython.double)

# Read-only arrays in C order. A digit is the number of axes.
Doubles = cython.typedef(cython.const[cython.double][::1])
Doubles2 = cython.typedef(cython.const[cython.double][:, ::1])
Doubles3 = cython.typedef(cython.const[cython.double][:, :, ::1])
Floats = cython.typedef(cython.const[cython.float][::1])
Floats2 = cython.typedef(cython.const[cython.float][:, ::1])
Ints = cython.typedef(cython.const[cython.int][::1])
Ints2 = cython.typedef(cython.const[cython.int][:, ::1])
Longs = cython.typedef(cython.const[cython.longlong][::1])
Longs2 = cython.typedef(cython.const[cython.longlong][:, ::1])
Bytes = cython.typedef(cython.const[cython.uchar][::1])

# Read-only pointers.
DoublePointer = cython.typedef(cython.pointer[cython.const[cython.double]])
FloatPointer = cython.typedef(cython.pointer[cython.const[cython.float]])
IntPointer = cython.typedef(cython.pointer[cython.const[cython.int]])
BytePointer = cython.typedef(cython.pointer[cython.const[cython.uchar]])
