"""The Python interface: scikit-learn estimators, `read` and `load`."""
