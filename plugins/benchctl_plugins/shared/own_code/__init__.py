"""How a scenario names, loads and checks the code of its user."""
