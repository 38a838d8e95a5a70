"""WEKA's two clusterers, faults included: its flags, its arithmetic and its layout."""
