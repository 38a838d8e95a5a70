"""The library under the command and the estimators. Only here are the steps strung together."""
