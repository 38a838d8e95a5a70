"""The numbers that the kernels share with each other and with Python."""

# The distances, which distance.py defines.
EUCLIDEAN = 0
MANHATTAN = 1
COSINE = 2
# WEKA's: squared differences, but a nominal attribute adds 1 where the truncated values differ.
WEKA = 3
# Where no unit scores below this, WEKA's winner is the first unit.
WEKA_CEILING = 2147483647
# WEKA's where it is Euclidean: nothing missing or nominal, and the ceiling out of reach.
WEKA_PLAIN = 4

# Prototypes are stored [group][attribute][LANES]: the loop over a group's units is one vector
# operation, while each unit's distance is still summed in attribute order.
LANES = 8
# A weight below this becomes 0 before it can decay to a subnormal, which is very slow.
LEAST_WEIGHT = 1e-140

# The float32 screen scores TILE_ROWS rows against TILE_UNITS units in registers. `setup.py`
# widens the tile, and turns on fused multiply-add, for the builds that have them.
TILE_ROWS = 8
TILE_UNITS = 6
HAS_FMA = 0

# Searches of a short list score PANEL_ROWS rows against a panel of PANEL units, in every build.
PANEL = 32
PANEL_ROWS = 4
PANEL_SCORES = 128  # their product

# The columns of a matrix product that are summed side by side.
PRODUCT_COLUMNS = 32

# The rows of a column summary.
WEIGHT = 0
LOW = 1
HIGH = 2
MISSING = 3
NONZERO = 4
MEAN = 5
DEVIATION = 6
SUMMARY_ROWS = 7

# The types of plain number that the scanner counts: 12, 1e3, 1.5, and 1.234, whose decimal
# mark might also separate thousands.
WHOLE = 0
MEASURE = 1
MARKED = 2
TWO_WAY = 3
PLAIN_TYPES = 4

# Kohonen's supervised rules.
LVQ1 = 0
OLVQ1 = 1
LVQ2_1 = 2
LVQ3 = 3
# Each rule's number and its default learning rate.
RULES = {
    "lvq1": (LVQ1, 0.03),
    "olvq1": (OLVQ1, 0.3),
    "lvq2.1": (LVQ2_1, 0.03),
    "lvq3": (LVQ3, 0.03),
}

# The fields of a transform: the bounds that a value is clipped to, and then its logarithm's.
CLIP_LOW = 0
CLIP_HIGH = 1
ORIGIN = 2
COFACTOR = 3
ARCSINH = 4
