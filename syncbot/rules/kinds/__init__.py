"""The kinds of rule, one a module or package. Each names its struct as `KIND`; `rules.rule` has the interface."""
